"""Tests which checks are called needless, and which get a case, against plain enumeration."""

import operator
import re
from itertools import product

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.export.cases import builtins as known
from gicomb.export.cases.known_bits import TRANSFERS
from gicomb.export.cases.suite import cases_for
from gicomb.mir.printer import print_function
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.builtin_rows import Asks
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from gicomb.rules.load import open_in_project

pytestmark = pytest.mark.solver_bound

PRELUDE = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'
PRODUCT = "(G_MUL $d, $x, GIConstant:$c)"


@pytest.fixture(scope="module")
def suite_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("cases") / "rule.td"

    def suite_of(match, before=""):
        rule = f"GICombineRule<(defs root:$d), (match {match}), (apply (G_IMPLICIT_DEF $d))>"
        path.write_text(f"{PRELUDE}{before}\ndef r : {rule};\n")
        book = open_in_project(path).book
        return cases_for(chosen_rules(book, ["r"]), book, jobs=1)

    return suite_of


def needless(suite):
    return [each.span.text for each in suite.diagnostics if each.code == "needless-check"]


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        (f"{PRODUCT}, (GIIsPowerOf2 $c), (GINe $c, 0)", "(GINe $c, 0)"),
        (
            "(G_MUL i16:$d, $x, GIConstant:$c), (GIUlt $c, 5), (not (GIUgt $c, 300))",
            "(not (GIUgt $c, 300))",
        ),
        ("(G_ZEXT $d, $x), (GIWiderThan $d, $x)", "(GIWiderThan $d, $x)"),
        ("(G_ADD i32:$d, i32:$x, $y)", "i32"),
        ("(G_ABS $d, $x), (GIMaskIsZero $x, -1), (GINonNegative $x)", "(GINonNegative $x)"),
    ],
)
def test_a_check_that_the_others_imply_is_needless(suite_of, match, expected):
    assert needless(suite_of(match)) == [expected]


@pytest.mark.parametrize(
    ("match", "reason"),
    [
        # 20 does not fit in four bits, where the first condition can hold.
        (f"{PRODUCT}, (GIUlt $c, 10), (GIUlt $c, 20)", "for which it cannot be computed"),
        (f"{PRODUCT}, (GIUlt $c, 5), (not (GIUgt $c, 300))", "for which it cannot be computed"),
        # These fail at 900 bits, and at 130.
        ("(G_ABS $d, $x), (GIUlt (GIWidthOf $x), (GIMul 30, 30))", "up to 128 bits"),
        ("(G_ABS $d, $x), (GINe (GIAdd (GIWidthOf $x), -70), 60)", "up to 128 bits"),
    ],
)
def test_a_check_that_only_odd_types_fail_is_a_gap(suite_of, match, reason):
    suite = suite_of(match)
    assert not needless(suite)
    assert [gap.reason.endswith(reason) for gap in suite.gaps] == [True]


def test_a_check_is_not_needless_if_one_use_of_its_fragment_can_fail_it(suite_of):
    fragment = "def nonzero : GICombinePatFrag<(outs), (ins $k), [(pattern (GINe $k, 0))]>;"
    match = "(G_MUL i8:$d, GISplat:$a, GISplat:$b), (GIIsPowerOf2 $b), (nonzero $a), (nonzero $b)"
    assert not needless(suite_of(match, fragment))


def test_a_check_is_not_needless_if_a_literal_in_its_fragment_rules_out_a_width(suite_of):
    fragment = "def large : GICombinePatFrag<(outs), (ins $k), [(pattern (GIUgt $k, 300))]>;"
    assert not needless(suite_of(f"{PRODUCT}, (GIUlt $c, 5), (not (large $c))", fragment))


@pytest.mark.parametrize("least", [2, 4, 16])
def test_a_condition_on_alignment_fails_alone(suite_of, least):
    suite = suite_of(f"(G_ABS i32:$d, (G_LOAD $p):$load), (GIUge (GIAlignOf $load), {least})")
    [case] = (each for each in suite.cases if "align_of" in each.purpose and not each.fires)
    written = re.search(r"\(load \(s32\)(?:, align (\d+))?\)", print_function(case.function))
    assert int(written[1] or 4) < least and not suite.gaps


def test_a_rule_that_nothing_matches_is_an_error(suite_of):
    suite = suite_of("(G_ADD $d, (G_MUL $x, $y):$m, $m), (GIHasOneUse $m)")
    assert not suite.cases
    assert [(each.severity, each.rule) for each in suite.diagnostics] == [("error", "r")]


def _signed(number):
    return number - 16 * (number > 7)


OPERATORS = {"GIAdd": operator.add, "GIMul": operator.mul, "GIAnd": operator.and_}
COMPARISONS = {
    "GIEq": operator.eq,
    "GINe": operator.ne,
    "GIUlt": operator.lt,
    "GIUge": operator.ge,
    "GISlt": lambda a, b: _signed(a) < _signed(b),
}
NAMES, LITERALS = st.sampled_from(["$a", "$b"]), st.integers(0, 7)
TERMS = NAMES | st.tuples(st.sampled_from([*OPERATORS]), NAMES, NAMES | LITERALS)
CONDITIONS = st.tuples(st.sampled_from([*COMPARISONS]), TERMS, LITERALS | NAMES)


def _text(tree):
    return f"({tree[0]} {_text(tree[1])}, {_text(tree[2])})" if type(tree) is tuple else str(tree)


def _value(tree, a, b):
    if type(tree) is not tuple:
        return {"$a": a, "$b": b}.get(tree, tree)
    return (OPERATORS | COMPARISONS)[tree[0]](*(_value(each, a, b) for each in tree[1:])) % 16


@settings(max_examples=15)
@given(st.lists(CONDITIONS, min_size=2, max_size=3, unique=True))
def test_each_condition_fails_alone_in_a_case_if_any_input_lets_it(suite_of, conditions):
    def failing(a, b):
        return tuple(each for each in conditions if not _value(each, a, b))

    possible = {failing(a, b) for a, b in product(range(16), repeat=2)}
    match = ["(G_UMULH i4:$d, GISplat:$a, GISplat:$b)", *map(_text, conditions)]
    suite = suite_of(", ".join(match))
    if () not in possible:
        assert not suite.cases
        return
    shown = set()
    for case in suite.cases:
        text = print_function(case.function)
        numbers = dict(re.findall(r"(%\w+):_\(s4\) = G_CONSTANT i4 (-?\d+)", text))
        operands = re.search(r"G_UMULH (%\w+), (%\w+)", text).groups()
        if all(each in numbers for each in operands):
            shown.add(failed := failing(*(int(numbers[each]) % 16 for each in operands)))
            assert case.fires is (not failed)
    assert {each for each in shown if len(each) < 2} == {k for k in possible if len(k) < 2}
    # Without all the needless ones, the rule matches what it did. Each of the rest is then needed.
    kept = {each for each in conditions if _text(each) not in needless(suite)}
    assert all(kept.intersection(failed) for failed in possible if failed)
    assert all(any(kept.intersection(failed) == {k} for failed in possible) for k in kept)


MEANINGS = {
    "G_AND": operator.and_,
    "G_OR": operator.or_,
    "G_XOR": operator.xor,
    "G_ADD": operator.add,
    "G_SUB": operator.sub,
    "G_MUL": operator.mul,
    "G_SHL": operator.lshift,
    "G_LSHR": z3.LShR,
    "G_ASHR": operator.rshift,
    "G_ZEXT": lambda a: z3.ZeroExt(2, a),
    "G_SEXT": lambda a: z3.SignExt(2, a),
    "G_ANYEXT": lambda a: z3.Concat(z3.BitVec("any", 2), a),
    "G_TRUNC": lambda a: z3.Extract(2, 0, a),
    "G_SELECT": lambda c, a, b: z3.If(c != 0, a, b),
    "G_UMIN": lambda a, b: z3.If(z3.ULT(a, b), a, b),
    "G_UMAX": lambda a, b: z3.If(z3.ULT(a, b), b, a),
    "G_SMIN": lambda a, b: z3.If(a < b, a, b),
    "G_SMAX": lambda a, b: z3.If(a < b, b, a),
}


@pytest.mark.parametrize("opcode", TRANSFERS)
def test_the_known_bits_of_a_result_are_true_of_it(opcode):
    count = 3 if opcode == "G_SELECT" else 1 if re.search("EXT|TRUNC", opcode) else 2
    values, seen = (z3.BitVecs([f"{name}{n}" for n in range(count)], 5) for name in "vk")
    result = MEANINGS[opcode](*values)
    masks = [(~value & mask, value & mask) for value, mask in zip(values, seen, strict=True)]
    zeros, ones = TRANSFERS[opcode](result.size(), *masks)
    assert z3.Solver().check(result & zeros | ~result & ones != 0) == z3.unsat
    assert z3.Solver().check(zeros != 0) == z3.sat


def test_the_tables_name_only_rows_and_have_each_analysis():
    tables = known.INFIX, known.PREFIX, known.OTHER_SIGN, known.BY_COLUMN, known.EXTREMES
    assert {name for table in tables for name in table} <= {*CONSTANT_OPERATORS}
    assert {*known.VERBS, *known.FAILURE_WORDS} <= {*BUILTINS}
    analyses = {name for name, row in BUILTINS.items() if row.asks is Asks.VALUE}
    assert {*known.IDIOMS, known.NON_ZERO} == analyses


def test_a_type_may_be_computed_from_what_the_search_cannot_know(suite_of):
    suite = suite_of("(G_ABS $d, $x), (GIZExtIsFree (GIWithWidth $x, (GIKnownOnes $d)), $x)")
    assert suite.cases and {case.fires for case in suite.cases} == {None}
