"""A rule on integers is decided at every width from 1 to 128, and its verdict says how far."""

import json

import pytest

import gicomb
from gicomb.prove.attempts import Attempts
from gicomb.prove.report import as_json, describe
from gicomb.prove.verdicts import Decision, Widths, combine
from gicomb.smt.solver import Timeout
from gicomb.smt.widths import Width
from tests.prove.test_command import HEADER, rule

ALL = range(1, 129)


@pytest.fixture
def verify(tmp_path):
    """The timeout is so long that no outcome depends on the speed of the machine."""

    def run(match, apply, **options):
        (tmp_path / "rules.td").write_text(HEADER + rule("r", match, apply))
        return gicomb.verify_rules(tmp_path / "rules.td", jobs=1, timeout=300, **options)[0]

    return run


@pytest.fixture
def too_hard(monkeypatch):
    """Makes each query time out whose types pass a test."""

    def install(test):
        search = Attempts._search

        def timing_out(self, types, *rest, **named):
            if test(types.values()):
                raise Timeout
            return search(self, types, *rest, **named)

        monkeypatch.setattr(Attempts, "_search", timing_out)

    return install


def has_unknown_width(types):
    return any(isinstance(type.bits, Width) for type in types)


def widths_of(result):
    return [type.bits for _, type in result.counterexample.types]


def only_at(width, operand="$x"):
    """Gives a constant that is 1 at one width and 0 at the others. It does not name that width."""
    difference = f"(GISub (GIAdd (GIWidthOf {operand}), 1000), {1000 + width})"
    return f"(GIAnd (GILShr 1, {difference}), (GILShr 64, 6))"


def test_the_verdict_says_so_in_each_form(verify):
    result = verify("(G_SUB $d, (G_OR $a, $b), (G_AND $a, $b))", "(G_XOR $d, $a, $b)")
    assert (result.verdict, result.widths) == ("proved", Widths({"d": ALL}))
    first, second, *_ = describe(result)
    assert first == "at every width from 1 to 128, wherever it matches"
    assert second.startswith("and at s1, s3, s8, ")
    assert json.loads(as_json([result]))[0]["widths"] == {
        "summary": "every width from 1 to 128",
        "operands": {"d": [1, 128]},
        "most_lanes": None,
    }


@pytest.mark.parametrize(
    ("match", "apply"),
    [
        ("(G_SEXT $d, (G_ZEXT $x))", "(G_ZEXT $d, $x)"),
        ('(G_TRUNC $d, (G_ANYEXT GITypeOf<"$d">:$x))', "(GIReplaceReg $d, $x)"),
        ('(G_ANYEXT $d, (G_TRUNC GITypeOf<"$d">:$x))', "(GIReplaceReg $d, $x)"),
        ("(G_AND $d, (G_ZEXT i8:$x):$z, 255)", "(GIReplaceReg $d, $z)"),
        ("(G_ROTR $d, (G_ROTL $x, $n), $n)", "(GIReplaceReg $d, $x)"),
        ("(G_UREM $d, $x, GIConstant:$c), (GIIsPowerOf2 $c)", "(G_AND $d, $x, (GISub $c, 1))"),
        ("(G_BSWAP $d, (G_BSWAP $x))", "(GIReplaceReg $d, $x)"),
        ("(G_EXTRACT_VECTOR_ELT $d, (G_BUILD_VECTOR $a, $b), 0)", "(GIReplaceReg $d, $a)"),
        ("(G_ADD $d, $x, (G_IMPLICIT_DEF))", "(G_IMPLICIT_DEF $d)"),
    ],
)
def test_rules_of_each_kind_are_covered(match, apply, verify):
    assert str(verify(match, apply).widths) == "every width from 1 to 128"


@pytest.mark.parametrize("width", [37, 100, 127])
@pytest.mark.parametrize("opcode", ["G_OR", "G_UMIN"])
def test_a_rule_that_is_wrong_at_one_width_is_refuted_there(opcode, width, verify):
    result = verify(f"({opcode} $d, $x, $x)", f"(G_XOR $d, $x, {only_at(width)})")
    assert (result.verdict, widths_of(result), result.widths) == ("refuted", [width], None)
    [before], [after] = result.counterexample.before, result.counterexample.after
    assert before.lanes[0] ^ after.lanes[0] == 1


def test_so_is_one_whose_widths_are_tried_one_by_one(verify):
    result = verify("(G_BITREVERSE $d, (G_BITREVERSE $x))", f"(G_XOR $d, $x, {only_at(37)})")
    assert widths_of(result) == [37]


def test_so_is_one_that_is_too_hard_for_one_query(verify, too_hard):
    too_hard(lambda types: has_unknown_width(types))
    result = verify("(G_OR $d, $x, $x)", f"(G_XOR $d, $x, {only_at(100)})")
    assert widths_of(result) == [100]


def test_so_is_one_that_is_undecided_at_a_narrower_listed_type(verify, too_hard):
    too_hard(lambda types: not has_unknown_width(types) and 32 in {t.bits for t in types})
    result = verify("(G_OR $d, $x, $x)", f"(G_XOR $d, $x, {only_at(100)})")
    assert widths_of(result) == [100]


def test_so_is_one_whose_named_type_leaves_a_single_unlisted_width(verify):
    apply = '(G_BITCAST GITypeOf<"$d">:$t, $x), (G_XOR $d, $t, (GIAnd (GIWidthOf $d), 32))'
    assert widths_of(verify("(G_BITCAST $d, v3i16:$x)", apply)) == [48, 16]


def test_so_is_one_that_is_wrong_at_one_pair_of_widths(verify):
    wrong = f"(GIAnd {only_at(45)}, {only_at(99, '$d')})"
    result = verify("(G_ZEXT $d, $x)", f'(G_ZEXT GITypeOf<"$d">:$z, $x), (G_XOR $d, $z, {wrong})')
    assert widths_of(result) == [99, 45]


@pytest.mark.parametrize("amount", [16, 37])
def test_so_is_one_that_is_wrong_for_one_type_of_shift_amount(amount, verify, too_hard):
    """The widths of $d end at 1, so each listed one gets a single query for all types of amount.

    No other query tries an amount of 37 bits beside a result of 32.
    """
    too_hard(lambda types: isinstance(bits := next(iter(types)).bits, Width) or bits == 2)
    wrong = f"(GIAnd {only_at(32, '$d')}, {only_at(amount, '$n')})"
    apply = f'(G_SHL GITypeOf<"$d">:$s, $x, $n), (G_XOR $d, $s, {wrong})'
    result = verify("(G_SHL $d, $x, $n)", apply)
    assert result.verdict == "refuted"
    assert [str(type) for _, type in result.counterexample.types] == ["s32", f"s{amount}"]


def test_so_is_one_that_only_an_undefined_input_shows(verify):
    apply = f"(G_XOR $d, $x, (G_AND (G_XOR $x, $x), {only_at(37)}))"
    result = verify("(G_XOR $d, $x, 0)", apply)
    assert widths_of(result) == [37]
    assert [each.name for each in result.counterexample.operands] == ["x", "x"]


def test_the_narrowest_width_that_fails_is_shown(verify):
    """The rule is wrong from 33 bits to 63."""
    result = verify("(G_LSHR $d, $x, 32), (GIUlt (GIWidthOf $x), 64)", "(G_CONSTANT $d, 0)")
    assert widths_of(result)[0] == 33


@pytest.mark.parametrize(
    ("apply", "fault"),
    [("(GIReplaceReg $d, $x)", None), ("(G_BSWAP $d, (G_BSWAP $x))", "invalid-mir")],
)
def test_a_rule_that_matches_at_no_listed_width(apply, fault, verify):
    result = verify("(G_OR $d, $x, $x), (GIEq (GIMul (GIWidthOf $x), 3), 231)", apply)
    if fault:
        assert (result.counterexample.fault, widths_of(result)) == (fault, [77])
    else:
        assert [str(type) for ((_, type),) in result.proved] == ["s77"]


def test_new_code_that_is_invalid_at_an_unlisted_width_is_refuted(verify):
    match = "(G_OR $d, $x, $x), (GIUgt (GIWidthOf $x), 31)"
    result = verify(match, "(G_BSWAP $d, (G_BSWAP $x))")
    assert (result.counterexample.fault, widths_of(result)) == ("invalid-mir", [33])
    match = "(G_SEXT_INREG $d, (G_SEXT i8:$x):$t, 8)"
    result = verify(match, "(G_SEXT_INREG $d, $t, 12)")
    assert (result.counterexample.fault, widths_of(result)) == ("invalid-mir", [9, 8])


def test_a_rule_that_is_too_hard_says_how_far_it_got(verify, too_hard):
    too_hard(lambda types: has_unknown_width(types) or 12 in {type.bits for type in types})
    result = verify("(G_OR $d, $x, $x)", "(GIReplaceReg $d, $x)")
    assert result.verdict == "proved"
    assert describe(result)[0] == "at every width from 1 to 11, wherever it matches"


def test_a_pack_that_matches_at_no_listed_type_limits_the_widths(verify, too_hard):
    """No listed scalar is five times as wide as another. Five parts make seven types."""
    too_hard(lambda types: len(types) == 7)
    match = "(G_UNMERGE_VALUES GIVariadic<5, 8>:$parts, GIScalar:$x), (G_MERGE_VALUES $d, $parts)"
    result = verify(match, "(GIReplaceReg $d, $x)")
    assert result.verdict == "proved" and result.widths is None


def test_a_large_type_that_had_little_time_does_not_rule_out_the_others(verify, too_hard):
    """Sixteen lanes of s1 get a tenth of the time, and are smaller than all that come later."""
    too_hard(lambda types: any(type.lanes == 16 for type in types))
    match = "(G_EXTRACT_VECTOR_ELT $e, $v, (i64 0)), (G_INSERT_VECTOR_ELT $d, $v, $e, (i64 0))"
    result = verify(match, "(GIReplaceReg $d, $v)")
    assert (result.verdict, result.widths.most_lanes) == ("proved", 8)
    assert {types[0][1].lanes for types in result.undecided} == {16}


def test_only_the_given_widths_are_tried(verify):
    result = verify("(G_OR $d, $x, $x)", f"(G_XOR $d, $x, {only_at(37)})", widths=[8, 32])
    assert (result.verdict, result.widths) == ("proved", None)


@pytest.mark.parametrize("match", ["(G_OR i32:$d, $x, $x)", "(G_FNEG $d, (G_FNEG $x))"])
def test_nothing_is_said_of_a_rule_with_no_free_integer(match, verify):
    result = verify(match, "(GIReplaceReg $d, $x)")
    assert (result.verdict, result.widths) == ("proved", None)


def test_a_rule_covers_what_all_of_its_alternatives_do():
    one, other = Widths({"d": ALL, "n": ALL}, most_lanes=4), Widths({"d": range(1, 12)})
    decisions = [Decision("proved", widths=one), Decision("proved", widths=other)]
    assert str(combine([*decisions, Decision("vacuous")]).widths) == (
        "every width of $d from 1 to 11 and of $n from 1 to 128, in up to 4 lanes"
    )
    assert combine([*decisions, Decision("proved", widths=None)]).widths is None
