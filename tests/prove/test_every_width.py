"""A rule on integers is decided at every width from 1 to 128, and its verdict says how far."""

import json

import pytest

import gicomb
from gicomb.prove.report import as_json, describe
from gicomb.prove.verdicts import Decision, Widths, combine
from tests.prove.test_command import HEADER, rule

ALL = range(1, 129)


@pytest.fixture
def verify(tmp_path):
    def run(match, apply, before="", **options):
        (tmp_path / "rules.td").write_text(HEADER + before + rule("r", match, apply))
        return gicomb.verify_rules(tmp_path / "rules.td", jobs=1, **options)[0]

    return run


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


def test_so_is_one_that_is_too_hard_to_prove_at_the_others(verify):
    match = "(G_UDIV $d, (G_MUL $x, $y, (MIFlags NoUWrap)), $y)"
    result = verify(match, f"(G_XOR $d, $x, {only_at(100)})")
    assert widths_of(result) == [100]


def test_so_is_one_that_is_wrong_at_one_pair_of_widths(verify):
    wrong = f"(GIAnd {only_at(45)}, {only_at(99, '$d')})"
    result = verify("(G_ZEXT $d, $x)", f'(G_ZEXT GITypeOf<"$d">:$z, $x), (G_XOR $d, $z, {wrong})')
    assert widths_of(result) == [99, 45]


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


def test_a_rule_that_is_too_hard_says_how_far_it_got(verify):
    match = "(G_UDIV $d, (G_MUL $a, $b, (MIFlags NoUWrap)), $b)"
    result = verify(match, "(GIReplaceReg $d, $a)", timeout=5)
    [widths] = result.widths.ranges.values()
    assert (result.verdict, widths.start) == ("proved", 1) and widths.stop < 64
    assert describe(result)[0].startswith(f"at every width from 1 to {widths[-1]}, ")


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
