"""The rule sets that the matcher benchmark compiles."""

import json
import subprocess
from random import Random

from tests.support.matchers import ALL_COMBINES, GICOMB_COMBINES, rule_file
from tests.support.table import table_matcher


def all_combines(lab):
    return ALL_COMBINES


def gicomb_combines(lab):
    return GICOMB_COMBINES


def pattern_rules(lab):
    """The rules of `all_combines` whose apply is patterns and not C++."""
    path = lab.file("all.td", rule_file(ALL_COMBINES))
    dump = [lab.llvm.tblgen, "-dump-json", "-I", lab.llvm.include_dir, path]
    records = json.loads(subprocess.run(dump, capture_output=True, check=True).stdout)

    def applies_patterns(rule):
        arguments = [value for value, _ in records[rule]["Action1"]["args"]]
        return arguments and not any(isinstance(value, str) for value in arguments)

    names = filter(applies_patterns, table_matcher(lab.llvm, path).rule_names)
    return f'def C : GICombiner<"CImpl", [{", ".join(names)}]>;\n'


_OPCODES = ["G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR", "G_SHL", "G_LSHR", "G_ASHR"]


def synthetic_rules(lab, count=2000):
    """Distinct rules of the shape that a superoptimiser finds: `(x op1 C) op2 y`, either way round.

    The opcodes are the commonest in arithmetic, and the constants are small, so some rules fire.
    Each makes the expression shallower, so they stop. They do not keep its meaning.
    """
    shapes = [
        (outer, inner, operands, constant)
        for outer in _OPCODES[:6]
        for inner in _OPCODES
        for operands in ("$t, $y", "$y, $t")
        for constant in range(1, 65)
    ]
    rng = Random(0)
    return "".join(
        f"def r{number} : GICombineRule<(defs root:$out),\n"
        f"  (match ({inner} $t, $x, {constant}), ({outer} $out, {operands})),\n"
        f"  (apply ({rng.choice(_OPCODES[:6])} $out, $x, $y))>;\n"
        for number, (outer, inner, operands, constant) in enumerate(rng.sample(shapes, count))
    )
