"""Everything that must know each condition and operator does, and all mean the same by it.

The rules and the inputs here are made from the table, so a new row is tested with no edit.
"""

import ast
import random
import re
from importlib import import_module
from itertools import cycle, product
from pathlib import Path
from typing import NamedTuple

import pytest
import z3

import gicomb
from gicomb.matcher.checks import Condition
from gicomb.matcher.lower import lower
from gicomb.matcher.lowered import without_source
from gicomb.matcher.values import ROOT, Operand
from gicomb.prove.assignments import assignments, type_classes
from gicomb.prove.encoding import Encoding
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.read_claims import read_claims
from gicomb.rules.builtins import (
    BUILTINS,
    CONSTANT_OPERATORS,
    Asks,
    BuiltinKind,
    Reads,
    RegisterFacts,
    Takes,
)
from gicomb.rules.integers import mirrored, outcome, signed, truncated
from gicomb.rules.load import open_rules
from gicomb.simulate.graph import Graph, Node, Value
from gicomb.simulate.holds import scope_of
from gicomb.smt import builtins as on_z3
from gicomb.target.llt import LLT
from tests.support.mir import function, returned

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
PACKAGE = Path(gicomb.__file__).parent
CONDITIONS = {name: row for name, row in BUILTINS.items() if row.kind is BuiltinKind.CONDITION}
ROWS = CONDITIONS | CONSTANT_OPERATORS


def test_the_cxx_has_each_row_once():
    text = Path(import_module("gicomb.templates").__path__[0], "extensions.cpp.j2").read_text()
    assert sorted(re.findall(r"^GICOMB_RULE_FUNCTION (\w+)\(", text, re.M)) == sorted(ROWS)


def test_the_records_are_the_rows():
    text = (PACKAGE / "include/gicomb/Extensions.td").read_text()
    assert sorted(re.findall(r"def (\w+) : GIBuiltinInst;", text)) == sorted(CONDITIONS)
    assert sorted(re.findall(r"def (\w+) : GIConstantOperator;", text)) == sorted(
        CONSTANT_OPERATORS
    )


@pytest.mark.parametrize(
    ("title", "rows"), [("Condition", CONDITIONS), ("Operators", CONSTANT_OPERATORS)]
)
def test_the_manual_has_each_row_once(title, rows):
    text = (Path(__file__).parents[2] / "docs/extensions.md").read_text()
    table = re.search(rf"^\| {title} \|.*?\n\n", text, re.M | re.S)[0]
    first_column = "".join(line.split("|")[1] for line in table.strip().splitlines())
    assert sorted(re.findall(r"\bGI\w+", first_column)) == sorted(rows)


def test_z3_has_each_row_that_bears_on_values():
    plain = {name for name, row in CONSTANT_OPERATORS.items() if row.reads is Reads.VALUES}
    assert set(on_z3.OPERATORS) == plain
    assert set(on_z3.RESIZING) == set(CONSTANT_OPERATORS) - plain
    on_values = {n for n, row in CONDITIONS.items() if row.asks in (None, Asks.KNOWN_BITS)}
    assert set(on_z3.CONDITIONS) == on_values


def test_no_other_code_names_a_row():
    homes = {PACKAGE / "rules/builtins.py", PACKAGE / "smt/builtins.py"}
    named = [
        (path.name, node.value)
        for path in sorted({*PACKAGE.rglob("*.py")} - homes)
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in ROWS
    ]
    assert named == []


@pytest.mark.parametrize("row", CONDITIONS.values(), ids=CONDITIONS)
def test_the_traits_of_a_condition_are_true(row):
    takes = [each for _, each in row.signature]
    registers = takes.count(Takes.REGISTER)
    assert takes == [Takes.REGISTER] * registers + [Takes.CONSTANT] * (len(takes) - registers)
    assert (row.asks is not None) == (registers > 0)
    assert row.asks in (None, Asks.KNOWN_BITS) or registers == len(takes)
    for bits in range(1, 5):
        numbers = range(1 << bits)
        if row.solutions:
            assert sorted(row.solutions(bits)) == [n for n in numbers if row.holds(bits, n)]
        for a, b in product(numbers, repeat=2):
            if row.outcomes:
                assert row.holds(bits, a, b) == bool(mirrored(row.outcomes) & outcome(b, a, bits))
            if row.wider:
                assert a > b or not row.holds(64, RegisterFacts(a), RegisterFacts(b))
            if row.sole_use:
                assert a == 1 or not row.holds(64, RegisterFacts(bits, uses=a))


@pytest.mark.parametrize("name", [name for name, row in CONDITIONS.items() if row.outcomes])
def test_a_comparison_is_what_its_summary_says(name):
    row = CONDITIONS[name]
    expression, _, sign = row.summary.partition(", ")
    assert row.is_signed == (sign == "signed")
    for pair in product(range(8), repeat=2):
        a, b = (signed(n, 3) if row.is_signed else n for n in pair)
        assert row.holds(3, *pair) == eval(expression, {"a": a, "b": b})


class Input(NamedTuple):
    """What `$a` or `$b` holds. The analysis knows only the `known` bits of its value."""

    bits: int
    value: int
    known: int
    uses: int

    @property
    def is_constant(self):
        return self.known.bit_count() == self.bits

    def as_mir(self, name):
        type_, unknown = f"s{self.bits}", truncated(~self.known, self.bits)

        def constant(result, number):
            return f"%{result}:_({type_}) = G_CONSTANT i{self.bits} {signed(number, self.bits)}"

        if self.is_constant:
            yield constant(name, self.value)
        else:
            yield constant(f"{name}_unknown", unknown)
            yield constant(f"{name}_ones", self.value & self.known)
            yield f"%{name}_rest:_({type_}) = G_AND %{name}_input({type_}), %{name}_unknown"
            yield f"%{name}:_({type_}) = G_OR %{name}_rest, %{name}_ones"
        for use in range(1, self.uses):
            yield f"%{name}_use{use}:_({type_}) = G_FREEZE %{name}"


def arguments(row):
    """Returns what a row's rule passes, and which of those are registers.

    The only operand of an operator is `$b`, whose width is not that of the result.
    """
    if row.name in CONSTANT_OPERATORS:
        return ["b"] if row.arity == 1 else ["a", *"b" * (row.arity - 1)], set()
    given = list(zip(cycle("ab"), row.signature, strict=False))
    registers = {name for name, (_, takes) in given if takes is Takes.REGISTER}
    return [name for name, _ in given], registers


def rule(row, root):
    """Folds a rotation to the operator's value, or to 1 if the condition holds."""
    names, registers = arguments(row)
    sources = ", ".join(f"${n}" if n in registers else f"GIConstant:${n}" for n in "ab")
    call = f"({row.name} {', '.join(f'${name}' for name in names)})"
    condition, value = (f", {call}", "1") if row.name in CONDITIONS else ("", call)
    return (
        f"def fold_{row.name} : GICombineRule<(defs root:$d),"
        f" (match {root.format(sources)}{condition}), (apply (G_CONSTANT $d, {value}))>;\n"
    )


def cases(row):
    rng, (_, registers) = random.Random(row.name), arguments(row)

    def draw(name, bits):
        ones = (1 << bits) - 1
        edges = [0, 1, 3, ones, ones >> 1, ones // 2 + 1, bits, rng.getrandbits(bits)]
        value, known = (rng.choice(edges) & ones for _ in range(2))
        is_partial = name in registers and rng.random() < 0.5
        return Input(bits, value, known if is_partial else ones, rng.choice((1, 1, 2, 3)))

    widths = (1, 8, 64, 128)
    pairs = [*product(widths, repeat=2), *((bits, bits) for bits in widths * 4)]
    return [(draw("a", first), draw("b", second)) for first, second in pairs]


@pytest.fixture(scope="module")
def lowered(tmp_path_factory):
    path = tmp_path_factory.mktemp("builtins") / "rules.td"
    path.write_text(HEADER + "".join(rule(row, "(G_ROTL $d, {})") for row in ROWS.values()))
    book = open_rules(path)
    rules = {name: book.rule(book.records.lookup(f"fold_{name}")) for name in ROWS}
    book.diagnostics.raise_errors()
    return {name: without_source(lower(each)[0]) for name, each in rules.items()}


def in_python(lowered, inputs):
    """Returns the constant that the rule builds, or None if it does not fire."""
    values = [Value(LLT(each.bits), each.value if each.is_constant else None) for each in inputs]
    root = Node("G_ROTL", None, [Value(LLT(inputs[0].bits)), *values], 1)
    graph, given = Graph(root), dict(zip(values, inputs, strict=True))
    others = [value for value in values for _ in range(1, given[value].uses)]
    graph.program = [root, *(Node("G_FREEZE", None, [Value(), value], 1) for value in others)]
    scope = scope_of(graph, root)
    for check in lowered.checks:
        if isinstance(check, Condition):
            bits = scope.width(check.width)
            facts = [
                RegisterFacts(
                    each.bits, each.uses, each.known & ~each.value, each.known & each.value
                )
                for each in map(given.get, map(scope.value, check.registers))
            ]
            holds = check.row.holds(bits, *facts, *(scope.number(k, bits) for k in check.constants))
            if all(each.is_constant or not each.known for each in inputs):
                assert scope.holds(check) == holds
            if not holds:
                return None
    return scope.number(lowered.rewrite.actions[0].value, inputs[0].bits)


def in_the_prover(claim, inputs):
    places = [Operand(ROOT, 1), Operand(ROOT, 2)]
    wanted = {place: LLT(each.bits) for place, each in zip(places, inputs, strict=True)}
    wanted_types = sorted(set(wanted.values()))
    allowed = assignments(claim, dict.fromkeys(type_classes(claim).values(), wanted_types))
    types = next((each for each in allowed if wanted.items() <= each.items()), None)
    given = dict(zip(places, inputs, strict=True))
    if types is None or any(given[place].uses != 1 for place in claim.used_once):
        return None
    code, pins = Encoding(claim, types, ClaimFlags(claim, False)), z3.Solver()
    code.run_built()
    for place, each in given.items():
        ((bits, poison),) = code.before[place].lanes
        pins.add(bits == each.value, z3.Not(poison))
    if pins.check(*code.premises) == z3.unsat:
        return None
    return pins.model().eval(code.after[claim.root.defs[0]].lanes[0].bits, True).as_long()


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
@pytest.mark.solver_bound
def test_python_and_z3_agree(row, lowered):
    """Z3 knows the value of a register, so it may allow what the analysis cannot show."""
    (claim,) = read_claims(lowered[row.name])
    asks, results = getattr(row, "asks", None), set()
    for inputs in cases(row):
        found, proved = in_python(lowered[row.name], inputs), in_the_prover(claim, inputs)
        is_partial = asks is Asks.KNOWN_BITS and not all(each.is_constant for each in inputs)
        is_ignored = asks is Asks.USES and not row.sole_use
        assert found == proved or (found is None and (is_partial or is_ignored)), inputs
        results.add(found)
    assert len(results) > 1


def test_python_and_llc_agree(lab, lowered):
    """The immediate of a G_SMULFIX selects the rule."""
    rules, functions, expected = [], [], []
    for number, row in enumerate(ROWS.values()):
        rules.append(rule(row, f"(G_SMULFIX $d, (G_ROTL {{}}):$r, $r, {number})"))
        for a, b in cases(row):
            fold = f"%r:_(s{a.bits}) = G_ROTL %a, %b\n%d:_(s{a.bits}) = G_SMULFIX %r, %r, {number}"
            body = "\n".join([*a.as_mir("a"), *b.as_mir("b"), fold])
            functions.append(function(body, f"f{len(functions)}"))
            expected.append((row.name, a, b, in_python(lowered[row.name], (a, b))))
    outcome = lab.gicomb(HEADER + "".join(rules)).run("".join(functions))
    found = [
        (name, a, b, returned_constant(rewrite.after, a.bits))
        for (name, a, b, _), rewrite in zip(expected, outcome.functions, strict=True)
    ]
    assert [pair for pair in zip(found, expected, strict=True) if pair[0] != pair[1]] == []


def returned_constant(body, width):
    found = re.search(rf"{returned(body)[-1]}:\S+ = G_CONSTANT i\d+ (\S+)", body)
    return found and int({"true": 1, "false": 0}.get(found[1], found[1])) % (1 << width)
