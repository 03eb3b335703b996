"""Everything that must know each condition and operator does, and all mean the same by it.

The rules and the inputs here are made from the table, so a new row is tested with no edit. A row
with no concrete meaning needs an example in `tests/llc/test_hooks.py` or `test_analyses.py`.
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
from gicomb.codegen.forms import RUNTIME_PARTS, part_for
from gicomb.matcher.checks import Condition
from gicomb.matcher.lower import lower
from gicomb.matcher.lowered import without_source
from gicomb.matcher.values import ROOT, Computed, Operand
from gicomb.prove.assignments import assignments, type_classes
from gicomb.prove.encoding import Encoding
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.read_claims import read_claims
from gicomb.rules.builtin_rows import (
    Asks,
    Builtin,
    BuiltinKind,
    Operator,
    Reads,
    RegisterFacts,
    Takes,
)
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, TYPE_OPERATORS
from gicomb.rules.integers import mirrored, outcome, signed, truncated
from gicomb.rules.load import open_rules
from gicomb.simulate.graph import Graph, Node, Value
from gicomb.simulate.holds import scope_of
from gicomb.smt import builtins as on_z3
from gicomb.target.flags import INT_PREDICATES
from gicomb.target.llt import LLT
from tests.support.mir import function, returned

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
PACKAGE = Path(gicomb.__file__).parent
CONDITIONS = {name: row for name, row in BUILTINS.items() if row.kind is BuiltinKind.CONDITION}
ROWS = CONDITIONS | CONSTANT_OPERATORS
_ABSTRACT = (Asks.VALUE, Asks.ACCESS, Asks.TARGET, Reads.VALUE, Reads.ACCESS, Reads.TARGET)


def trait_of(row):
    return row.asks if row.name in CONDITIONS else row.reads


class Trial(NamedTuple):
    """A row that has a concrete meaning, with a predicate if it takes one."""

    row: Builtin | Operator
    predicate: str = ""

    @property
    def name(self):
        return self.row.name + self.predicate


TRIALS = {
    trial.name: trial
    for row in ROWS.values()
    if trait_of(row) not in (*_ABSTRACT, Reads.LANE)
    for takes_one in [Takes.PREDICATE in dict(getattr(row, "signature", ())).values()]
    for trial in (Trial(row, each) for each in (INT_PREDICATES if takes_one else [""]))
}
UNVARYING = {"GIUnused", "GIIsScalable", "GILanesOf"}
"""These say the same of every scalar source. The cases of `tests/llc` have their other answers."""


def test_the_cxx_has_each_row_once_and_where_it_is_looked_for():
    folder = Path(import_module("gicomb.templates").__path__[0])
    found = [
        (name, part)
        for part, (template, _) in RUNTIME_PARTS.items()
        for name in re.findall(
            r"^GICOMB_RULE_FUNCTION (\w+)\(", (folder / template).read_text(), re.M
        )
    ]
    rows = ROWS | TYPE_OPERATORS
    assert sorted(found) == sorted((name, part_for(row)) for name, row in rows.items())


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


@pytest.mark.parametrize(
    ("table", "traits"),
    [
        ("OPERATORS", [Reads.VALUES]),
        ("RESIZING", [Reads.OWN_WIDTH, Reads.NAMED_VALUE]),
        ("MEASURES", [Reads.NAMED_WIDTH, Reads.NAMED_TYPE]),
        ("KNOWN_BITS", [Reads.KNOWN_BITS]),
        ("BOUNDS", [Reads.VALUE]),
        ("TRUTHS", [Reads.TARGET]),
        ("CONDITIONS", [None, Asks.KNOWN_BITS]),
        ("ANALYSES", [Asks.VALUE]),
    ],
)
def test_z3_has_each_row_that_bears_on_values(table, traits):
    assert set(getattr(on_z3, table)) == {n for n, row in ROWS.items() if trait_of(row) in traits}


def test_no_other_code_names_a_row():
    homes = {PACKAGE / "rules/builtins.py", PACKAGE / "smt/builtins.py"}
    # These two give the meanings that need the prover's models of contraction and memory.
    homes |= {PACKAGE / "prove/licences.py", PACKAGE / "prove/memory.py"}
    homes.add(PACKAGE / "export/alive2/builtins.py")
    homes.add(PACKAGE / "export/cases/builtins.py")
    homes.add(PACKAGE / "export/cxx/tables.py")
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
    order = [Takes.OPCODE, Takes.PREDICATE, Takes.REGISTER, Takes.INSTRUCTION, Takes.TYPE]
    assert takes == sorted(takes, key=[*order, Takes.TYPES, Takes.CONSTANT].index)
    assert (row.asks is None) == (set(takes) == {Takes.CONSTANT})
    assert row.asks in (None, Asks.KNOWN_BITS) or Takes.CONSTANT not in takes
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
            if row.no_use:
                assert a == 0 or not row.holds(64, RegisterFacts(bits, uses=a))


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
    is_stored: bool = False
    """Whether its second use is a store."""

    @property
    def facts(self):
        zeros, ones = self.known & ~self.value, self.known & self.value
        return RegisterFacts(self.bits, self.uses, zeros, ones, self.is_stored)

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
        if self.is_stored:
            yield f"G_STORE %{name}, %address(p0) :: (store ({type_}))"
        for use in range(1 + self.is_stored, self.uses):
            yield f"%{name}_use{use}:_({type_}) = G_FREEZE %{name}"


def arguments(row):
    """Returns what a row's rule passes, and which of those need not be constants.

    The only operand of an operator is `$b`, whose width is not that of the result.
    """
    if row.name in CONSTANT_OPERATORS:
        names = ["b"] if row.arity == 1 else ["a", *"b" * (row.arity - 1)]
        return names, set() if row.takes is Takes.CONSTANT else {"b"}
    signature = [takes for _, takes in row.signature if takes is not Takes.PREDICATE]
    given = list(zip(cycle("ab"), signature, strict=False))
    return [name for name, _ in given], {n for n, takes in given if takes is not Takes.CONSTANT}


def rule(trial, root):
    """Folds a rotation to the operator's value, or to 1 if the condition holds."""
    row, predicate = trial
    names, registers = arguments(row)
    sources = ", ".join(f"${n}" if n in registers else f"GISplat:${n}" for n in "ab")
    first = f'GIIntPred<"{predicate}">, ' * bool(predicate)
    call = f"({row.name} {first}{', '.join(f'${name}' for name in names)})"
    condition, value = (f", {call}", "1") if row.name in CONDITIONS else ("", call)
    return (
        f"def fold_{trial.name} : GICombineRule<(defs root:$d),"
        f" (match {root.format(sources)}{condition}), (apply (G_CONSTANT $d, {value}))>;\n"
    )


def cases(trial):
    rng, (_, registers) = random.Random(trial.name), arguments(trial.row)

    def draw(name, bits):
        ones = (1 << bits) - 1
        edges = [0, 1, 3, ones, ones >> 1, ones // 2 + 1, bits, rng.getrandbits(bits)]
        value, known = (rng.choice(edges) & ones for _ in range(2))
        is_partial, uses = name in registers and rng.random() < 0.5, rng.choice((1, 1, 2, 3))
        return Input(bits, value, known if is_partial else ones, uses, uses == 3)

    widths = (1, 8, 64, 128)
    unequal = () if trial.predicate else product(widths, repeat=2)
    pairs = [*unequal, *((bits, bits) for bits in (*widths * 4, 1, 1, 1, 1))]
    return [(draw("a", first), draw("b", second)) for first, second in pairs]


@pytest.fixture(scope="module")
def lowered(tmp_path_factory):
    path = tmp_path_factory.mktemp("builtins") / "rules.td"
    path.write_text(HEADER + "".join(rule(each, "(G_ROTL $d, {})") for each in TRIALS.values()))
    book = open_rules(path)
    rules = {name: book.rule(book.records.lookup(f"fold_{name}")) for name in TRIALS}
    book.diagnostics.raise_errors()
    return {name: without_source(lower(each)[0]) for name, each in rules.items()}


def in_python(lowered, inputs):
    """Returns the constant that the rule builds, or None if it does not fire."""
    values = [Value(LLT(each.bits), each.value if each.is_constant else None) for each in inputs]
    root = Node("G_ROTL", None, [Value(LLT(inputs[0].bits)), *values], 1)
    graph, given = Graph(root), dict(zip(values, inputs, strict=True))
    others = [
        Node("G_STORE" if given[value].is_stored else "G_FREEZE", None, [Value(), value], 1)
        for value in values
        for _ in range(1, given[value].uses)
    ]
    graph.program = [root, *others]
    scope = scope_of(graph, root)
    for check in lowered.checks:
        if isinstance(check, Condition):
            bits = scope.width(check.width)
            holds = check.row.holds(
                bits,
                *filter(None, [check.subject]),
                *(given[scope.value(operand)].facts for operand in check.registers),
                *map(scope.type, check.types),
                *(scope.number(k, bits) for k in check.constants),
            )
            if all(each.is_constant or not each.known for each in inputs):
                assert scope.holds(check) == holds
            if not holds:
                return None
    value = lowered.rewrite.actions[0].value
    if isinstance(value, Computed) and value.row.reads is Reads.KNOWN_BITS:
        return truncated(value.row.compute(inputs[1].bits, inputs[1].facts), inputs[0].bits)
    return scope.number(value, inputs[0].bits)


def in_the_prover(claim, inputs, result):
    """Returns whether the rule may fire and build this constant, and whether another."""
    places = [Operand(ROOT, 1), Operand(ROOT, 2)]
    wanted = {place: LLT(each.bits) for place, each in zip(places, inputs, strict=True)}
    wanted_types = sorted(set(wanted.values()))
    allowed = assignments(claim, dict.fromkeys(type_classes(claim).values(), wanted_types))
    types = next((each for each in allowed if wanted.items() <= each.items()), None)
    given = dict(zip(places, inputs, strict=True))
    if types is None or any(given[place].uses != 1 for place in claim.used_once):
        return False, False
    code, pins = Encoding(claim, types, ClaimFlags(claim, False)), z3.Solver()
    code.run_built()
    for place, each in given.items():
        ((bits, poison),) = code.before[place].lanes
        pins.add(bits == each.value, z3.Not(poison))
    built = code.after[claim.root.defs[0]].lanes[0].bits
    is_same = z3.BoolVal(False) if result is None else built == result
    return tuple(pins.check(*code.premises, each) == z3.sat for each in (is_same, z3.Not(is_same)))


@pytest.mark.parametrize(
    "trial", [t for t in TRIALS.values() if t.name not in UNVARYING], ids=lambda t: t.name
)
@pytest.mark.solver_bound
def test_python_and_z3_agree(trial, lowered):
    """Z3 knows the value of a register and not what is known of it, so it may allow more."""
    (claim,) = read_claims(lowered[trial.name])
    trait, results = trait_of(trial.row), set()
    for inputs in cases(trial):
        found = in_python(lowered[trial.name], inputs)
        is_allowed, are_others = in_the_prover(claim, inputs, found)
        is_partial = trait is Asks.KNOWN_BITS and not all(each.is_constant for each in inputs)
        is_open = trait is Reads.KNOWN_BITS or (trait is Asks.USES and not trial.row.sole_use)
        assert is_allowed == (found is not None), inputs
        assert is_partial or is_open or not are_others, inputs
        results.add(found)
    assert len(results) > 1


def rules_for_llc():
    """The immediate of a G_SMULFIX selects the rule."""
    roots = (f"(G_SMULFIX $d, (G_ROTL {{}}):$r, $r, {number})" for number in range(len(TRIALS)))
    return "".join(map(rule, TRIALS.values(), roots))


def disagreements(matcher, lowered):
    """Runs a matcher that has `rules_for_llc`, and gives the inputs on which Python differs."""
    functions, expected = [], []
    for number, trial in enumerate(TRIALS.values()):
        for a, b in cases(trial):
            fold = f"%r:_(s{a.bits}) = G_ROTL %a, %b\n%d:_(s{a.bits}) = G_SMULFIX %r, %r, {number}"
            body = "\n".join([*a.as_mir("a"), *b.as_mir("b"), fold])
            functions.append(function(body, f"f{len(functions)}"))
            expected.append((trial.name, a, b, in_python(lowered[trial.name], (a, b))))
    outcome = matcher.run("".join(functions))
    found = [
        (name, a, b, returned_constant(rewrite.after, a.bits))
        for (name, a, b, _), rewrite in zip(expected, outcome.functions, strict=True)
    ]
    return [pair for pair in zip(found, expected, strict=True) if pair[0] != pair[1]]


def test_python_and_llc_agree(lab, lowered):
    assert disagreements(lab.gicomb(HEADER + rules_for_llc()), lowered) == []


def returned_constant(body, width):
    found = re.search(rf"{returned(body)[-1]}:\S+ = G_CONSTANT i\d+ (\S+)", body)
    return found and int({"true": 1, "false": 0}.get(found[1], found[1])) % (1 << width)
