"""On rules with sets, tests, lanes, masks, packs and folds, the simulator does what llc does."""

import random
import re
from contextlib import suppress
from itertools import product

from gicomb.lint.analyse import analyse
from gicomb.lint.checks.rewrite_cycle import find_cycles
from gicomb.lint.rule_set import rule_sets
from gicomb.project.finder import ContextFinder
from gicomb.simulate.budget import for_checks
from gicomb.simulate.example import as_mir
from gicomb.simulate.folding import FOLDS
from gicomb.simulate.graph import Conflict
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.variants import examples
from gicomb.simulate.witness import close
from gicomb.simulate.worklist import Simulation
from gicomb.target.llt import LLT
from tests.support.matchers import PREAMBLE, rule_file
from tests.support.mir import function, instructions, returned

SETS = """
def widening : GIOneOf<[G_ZEXT, G_SEXT]>;
def extreme : GIOneOf<[G_SMIN, G_UMAX]>;
def opposite : GIInStep<extreme, [G_SMAX, G_UMIN]>;
"""
EACH_FORM = [
    ("(extreme $d, (extreme $x, $y), $y)", "(opposite $d, $x, $y)"),
    ("(G_TRUNC $d, (widening $x))", "(GIResize<widening> $d, $x, (MIFlags NonNeg, NoUWrap))"),
    (
        '(G_ICMP $d, GIIntPred<"ult|sge">:$p, (G_ABS $x), $y)',
        "(G_ICMP $d, (GIInverse (GISwapped $p)), $y, $x)",
    ),
    ("(G_FCMP $d, $p, GINaN:$c, $x)", "(G_FCMP $d, (GISwapped $p), $x, $x)"),
    (
        '(G_FSUB $d, GIFloatConstant:$c, $x), (not (GIAnyOf GIFloat<"1.5">:$c, GINaN:$c))',
        "(G_FNEG $d, $x)",
    ),
    (
        "(G_ROTL $d, $x, GIConstants:$c), (GIAny (GIEq $c, 0)), (GIAny (GIUgt $c, 0))",
        "(G_ROTR $d, $x, (GIAdd (GINeg $c), (GIIndex)))",
    ),
    (
        "(G_SHUFFLE_VECTOR $d, $a, $b, $m), (GIUge $m, (GILanesOf $a)), (GIAny (GIEq $m, -1)),"
        "(not (G_IMPLICIT_DEF):$b)",
        "(G_SHUFFLE_VECTOR $d, $b, (G_IMPLICIT_DEF), (GISub $m, (GILanesOf $a)))",
    ),
    (
        "(G_EXTRACT_VECTOR_ELT $d, (G_SHUFFLE_VECTOR $a, $b, $m), (i64 GISplat):$i),"
        "(GILet $from, (GIElement $m, $i)), (GISge $from, (GILanesOf $a))",
        '(G_EXTRACT_VECTOR_ELT $d, $b, (GITypeOf<"$i"> (GIIf (GIEq $i, 1), $from, 0)))',
    ),
    (
        "(G_EXTRACT_VECTOR_ELT $d, (G_BUILD_VECTOR GIVariadic<>:$xs), (i64 GISplat):$i)",
        "(GIReplaceReg $d, (GIElement $xs, $i))",
    ),
    (
        "(G_CONCAT_VECTORS $d, GIVariadic<2>:$xs), (GIAny (G_ABS $x):$xs)",
        "(GIEach (G_BITREVERSE $new, $xs)), (G_FREEZE $d, (G_CONCAT_VECTORS $new))",
    ),
    (
        "(G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIEach (G_IMPLICIT_DEF):$xs)",
        "(G_IMPLICIT_DEF $d)",
    ),
    (
        "(G_CTPOP $d, $x), (GIUgt (GIWidthOf $x), 32), (GILet $t, (GIWithWidth $x, 8))",
        '(G_TRUNC GITypeOf<"$t">:$low, $x), (G_CTLZ $d, $low)',
    ),
    (
        "(G_SHL $d, (G_SHL $x, $n, (MIFlags NoUWrap, NoSWrap)):$in, $n, (MIFlags NoUWrap)):$root",
        "(G_SHL $d, $x, $n, (MIFlags (GIShared $root, $in)))",
    ),
    ("(G_SSHLSAT $d, $x, $n), (GIMaskIsZero $n, 0), (not (GINonZero $x))", "(COPY $d, $x)"),
]
NUMBERS = (0, 1, 7, 8, 127, -128, -1, -3)


def prepared(lab, rules):
    text = "".join(
        f"def r{n} : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>, GIListed;\n"
        for n, (match, apply) in enumerate(rules)
    )
    whole = rule_file(f'{PREAMBLE}include "gicomb/Extensions.td"\n{SETS}{text}')
    path = lab.file("rules.td", whole)
    analysis = analyse([str(path)], ContextFinder(llvm=lab.llvm.prefix).find(str(path)))
    assert [d for d in analysis.diagnostics if d.severity == "error"] == []
    (listing,) = rule_sets(analysis)
    return listing, analysis, lab.gicomb(path)


def witnesses(listing):
    """Yields the inputs that assume nothing, as llc gives its own answers."""
    for candidates in listing.ordered.values():
        for variant in (each for candidate in candidates for each in examples(candidate)):
            for preferred in (None, (LLT(16, 4), 1)):
                with suppress(Conflict, Undecided):
                    close(graph := sketch(variant), preferred)
                    if not graph.assumed:
                        yield graph


def text_of(code, name="f"):
    return function("\n".join(map(str, code)), name)


def expression(body):
    """What a function returns, as trees whose leaves are numbered as they are met."""
    defs, leaves = {}, {}
    for results, _, code in (line.partition(" = ") for line in instructions(body)):
        for n, (register, type_) in enumerate(re.findall(r"(%\w+):_\(([^)]*)\)", results)):
            defs[register] = f"{n} {type_} {code}"

    def tree(register):
        if register not in defs:
            return f"in{leaves.setdefault(register, len(leaves))}"
        return re.sub(r"%\w+", lambda use: f"({tree(use[0])})", defs[register])

    return [*map(tree, returned(body))]


def compare(listing, matcher, graphs):
    """Runs each input in both. Gives the rules that fired in the runs that were decided."""
    inputs, expected = [], []
    for graph in graphs:
        names, start = {}, as_mir(graph)
        simulation = Simulation(graph, listing.indexes, (), for_checks())
        with suppress(Undecided):
            simulation.run()
            if simulation.has_settled:
                fired = [step.candidate.rule.name for step in simulation.steps]
                code = text_of(as_mir(graph, names)).partition("RET_ReallyLR")[0]
                outputs = (names.setdefault(value, f"%v{len(names)}") for value in graph.outputs)
                code += "RET_ReallyLR " + ", ".join(f"implicit {name}" for name in outputs)
                inputs.append(start)
                expected.append((fired, expression(code)))
    runs = matcher.run("".join(text_of(code, f"f{n}") for n, code in enumerate(inputs))).functions
    for start, run, wanted in zip(inputs, runs, expected, strict=True):
        assert (list(run.firings), expression(run.after)) == wanted, [*map(str, start)]
    return [name for fired, _ in expected for name in fired]


def folded(opcode):
    if opcode in ("G_ZEXT", "G_SEXT", "G_ANYEXT", "G_TRUNC"):
        return f"({opcode} $d, GISplat:$a)", f"(GIFold ({opcode} $d, $a))"
    head = f"{opcode} $d, " + {"G_ICMP": "$p, "}.get(opcode, "$o, " * opcode.endswith("O"))
    return f"({head}GIConstants:$a, GIConstants:$b)", f"(GIFold ({head}$a, $b))"


def on_constants(listing, rng):
    """Yields an instruction of each folded opcode on some pairs of bytes."""
    for opcode, [candidate] in listing.ordered.items():
        for variant in examples(candidate):
            pairs = [(-128, -1), (7, 0), *rng.sample([*product(NUMBERS, repeat=2)], 6)]
            for numbers in pairs:
                graph = sketch(variant)
                graph.tests.clear()
                for value, number in zip(reversed(graph.root.uses), numbers[::-1], strict=False):
                    value.fix(number)
                    value.type.narrow(LLT(8))
                if opcode == "G_ICMP" or graph.root.defs == 2:
                    graph.root.results[-1].type.narrow(LLT(1))
                close(graph)
                yield graph


def test_each_form(lab):
    listing, _, matcher = prepared(lab, EACH_FORM)
    fired = compare(listing, matcher, witnesses(listing))
    assert set(fired) == {rule.name for rule in listing.numbers}


def test_each_fold(lab):
    listing, _, matcher = prepared(lab, [*map(folded, FOLDS)])
    graphs = [*on_constants(listing, random.Random(0))]
    fired = compare(listing, matcher, graphs)
    assert set(fired) == {rule.name for rule in listing.numbers}
    assert 10 < len(graphs) - len(fired) < 40  # The others give poison or undefined behaviour.


def random_rule(rng):
    opcodes = ["G_SMIN", "G_UMAX", "G_SMAX", "G_UMIN"]
    constant = rng.choice(["", "", "GISplat:", "GIConstants:"])

    def test(depth):
        roll, name = rng.random(), rng.choice(["$x", "$y"])
        if roll < 0.5 / depth:
            form = rng.choice(["not", "GIAnyOf", "GIAnyOf", "GIAllOf"])
            return f"({form} {', '.join(test(depth + 1) for _ in range(1 + (form != 'not')))})"
        shapes = [
            "GISplat",
            "GIScalar",
            "i64",
            "0",
            "(G_ABS $v)",
            "(GIOneOf<[G_ABS, G_FREEZE]> $v)",
        ]
        atoms = [f"{shape}:{name}".replace("$v", f"$v{rng.randrange(10**6)}") for shape in shapes]
        atoms += ["(GISame $x, $y)", "(MIFlags FmNsz):$d"]
        on_constant = ["(GIUlt $y, 4)", "(GIUgt $y, 2)", "(GIEq $y, 7)", "(GIIsPowerOf2 $y)"]
        return rng.choice(atoms + on_constant * 2 * bool(constant))

    root = rng.choice([*opcodes, "extreme"])
    tests = [f"(GIAllOf {test(1)})" for _ in range(rng.randrange(3))]
    match = ", ".join([f"({root} $d, $x, {constant}$y)", *tests])
    built = "opposite" if root == "extreme" else rng.choice([*opcodes, *["G_OR"] * 6])
    return match, f"({built} $d, {rng.choice(['$x, $y', '$y, $x', '(G_ABS $x), $y'])})"


def test_random_tests(lab):
    rng = random.Random(1)
    rules = sorted((random_rule(rng) for _ in range(60)), key=lambda rule: -len(rule[0]))
    listing, analysis, matcher = prepared(lab, rules)
    assert len(set(compare(listing, matcher, witnesses(listing)))) > 10

    dead = {
        d.rule
        for d in analysis.diagnostics
        if d.code in ("shadowed-rule", "never-fires") and d.message.startswith(f"'{d.rule}'")
    }
    cycles = [cycle.start for cycle in find_cycles(listing)]
    inputs = [*cycles, *map(as_mir, witnesses(listing))]
    text = "".join(text_of(code, f"f{n}") for n, code in enumerate(inputs))
    runs = matcher.run(text, stop_after=200).functions
    assert len(dead) > 5 and dead.isdisjoint(name for run in runs for name in run.firings)
    assert cycles and all(len(run.firings) == 200 for run in runs[: len(cycles)])
