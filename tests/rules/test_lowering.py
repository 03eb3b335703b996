"""What the forms of Extensions.td are lowered to, where the order or the place matters."""

import pytest

from gicomb.matcher import checks as c
from gicomb.matcher.describe import describe_step
from gicomb.matcher.lower import lower
from gicomb.matcher.reads import parts_of
from gicomb.rules.load import open_rules

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


@pytest.fixture
def read(tmp_path):
    def read(match, apply='"go();"', mixins="", before=""):
        rule = f"def r : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>{mixins};"
        (tmp_path / "rules.td").write_text(HEADER + before + rule)
        book = open_rules(tmp_path / "rules.td")
        found = book.rule(book.records.lookup("r"))
        return lower(found) if found else [d.code for d in book.diagnostics]

    return read


def lines(steps):
    return [describe_step(step) for step in steps]


def test_a_group_of_opcodes_is_lowered_once(read):
    add, sub, shl = read("(GIOneOf<[G_ADD, G_SUB, G_SHL]> $d, $x, 0)", "(GIReplaceReg $d, $x)")
    assert [each.root.name for each in (add, sub, shl)] == ["G_ADD", "G_SUB", "G_SHL"]
    assert add.checks is sub.checks and add.checks is not shl.checks


def test_each_member_copies_only_its_own_flags(read):
    before = "def op : GIOneOf<[G_ADD, G_OR, G_XOR]>;"
    found = read("(op $d, 1, $x):$mi", "(op $d, $x, 1, (MIFlags $mi))", before=before)
    kept = {each.root.name: each.rewrite.actions[-1].flags.copied[0].kept for each in found}
    assert kept == {"G_ADD": ("NoUWrap", "NoSWrap"), "G_OR": ("Disjoint",), "G_XOR": ()}


def test_all_groups_are_tried_in_the_written_order_first(read):
    found = read("(G_ADD $d, (GIOneOf<[G_SUB, G_SHL]> $a, $b), $y)", mixins=", GICommutative")
    commuted = "G_ADD commuted"
    expected = [("G_SUB",), ("G_SHL",), ("G_SUB", commuted), ("G_SHL", commuted)]
    assert [each.variant for each in found] == expected


def test_a_set_that_nothing_matches_is_tried_member_by_member(read):
    before = "def op : GIOneOf<[G_OR, G_AND]>;"
    found = read("(G_FREEZE $d, $x), (GIIsLegal op, $x)", "(op $d, $x, $x)", before=before)
    assert [each.rewrite.actions[0].instruction.name for each in found] == ["G_OR", "G_AND"]


def test_a_guard_follows_the_member_that_needs_it(read):
    match = "(G_ABS $d, (GIOneOf<[G_FREEZE, G_BSWAP]> $x):$t), (GIAllOf (GIHasOneUse $t))"
    found = read(match, "(G_ABS $d, (G_FREEZE $x))")
    guarded = [any(isinstance(guard, c.SameBlock) for guard, _ in each.guards) for each in found]
    assert guarded == [True, False]


def test_an_analysis_in_a_test_makes_a_select_last(read):
    match = "(G_ABS $d, (G_SELECT $c, $a, $b):$s), (not (GIEq (GIKnownOnes $s), 0))"
    [found] = read(match, "(GIReplaceReg $d, 0)")
    assert any(isinstance(k, c.FlagsAre) and "FmNoNans" in k.cleared for k in found.checks)


def test_cheap_conditions_come_before_the_target_and_analyses(read):
    [found] = read("(G_ABS $d, $x), (GINonZero $x), (GIIsLegalized), (GIHasOneUse $x)")
    assert [check.name for check in found.checks] == ["GIHasOneUse", "GIIsLegalized", "GINonZero"]


def test_a_lane_out_of_range_does_not_make_a_not_hold(read):
    [found] = read("(G_SHUFFLE_VECTOR $d, $a, $b, $m), (not (GIEq (GIElement $m, 5), 0))")
    in_range, negation = found.checks
    assert (in_range.name, in_range.constants[0]) == ("GIUlt", 5)
    assert negation.negated and len(negation.cases[0]) == 1


def test_a_shape_that_the_match_rules_out_reads_no_operand(read):
    [found] = read("(G_ABS $d, $x), (not (G_ADD $a, 1):$d)")
    assert lines(found.checks) == ["if not (root is G_ADD)"]


def test_a_test_holds_as_a_whole_in_each_lane(read):
    [found] = read("(G_ABS $d, GIConstants:$c), (not (GIEq $c, 0)), (not (GIAny (GIEq $c, 1)))")
    _, no_zero, no_one = found.checks
    assert isinstance(no_zero, c.InLanes) and no_zero.checks[0].negated
    assert no_one.negated and no_one.cases[0][0].some


@pytest.mark.parametrize(
    ("match", "apply", "differs"),
    [
        ("(G_SUB $d, $x, GIConstant:$c)", "(G_ADD $d, $x, (GINeg $c))", True),
        ("(G_SEXT $d, GIConstant:$c)", "(G_CONSTANT $d, (GISExt $c))", True),
        ("(G_SUB $d, $x, GISplat:$c)", "(G_ADD $d, $x, (GINeg $c))", False),
        ("(G_SUB GIScalar:$d, $x, GIConstant:$c)", "(G_ADD $d, $x, (GINeg $c))", False),
        ("(G_SUB $d, $x, GIConstant:$c)", '"go();"', False),
        ("(G_SHL $d, $x, GIConstant:$c)", "(G_SEXT_INREG $d, $x, (GIZExt $c))", False),
        ("(G_SUB $d, $x, GIConstant:$c)", "(G_SELECT $d, (i1 (GIZExt $c)), $x, $c)", False),
        ("(G_SELECT $d, GIConstant:$c, $x, $y), (GIEq $c, 0)", "(COPY $d, $y)", False),
        ("(G_SUB $d, $x, GIConstant:$c), (not 0:$c)", "(G_ADD $d, $x, (GINeg $c))", False),
        ("(G_SUB $d, $x, GIConstant:$c), (not 0:$x)", "(G_ADD $d, $x, (GINeg $c))", True),
        ("(G_BITCAST $d, GIConstant:$c)", "(G_CONSTANT $d, (GIZExt $c))", False),
        ("(G_VECTOR_COMPRESS $d, GIConstant:$c, $m, $c)", "(COPY $d, $c)", False),
    ],
)
def test_the_lanes_of_a_constant_differ_only_where_that_is_safe(read, match, apply, differs):
    [found] = read(match, apply)
    assert any(isinstance(check, c.AreConstants) for check in found.checks) == differs


@pytest.mark.parametrize(
    ("test", "differs"),
    [
        ("(G_ADD $a, GIConstant:$k):$x", True),
        ("(G_ZEXT (G_SHL $a, GIConstant)):$x", True),
        ("(GIAllOf (G_ABS $a):$x, (GIAnyOf GIConstant:$a, (GIHasOneUse $a)))", True),
        ("(G_ADD $a, GISplat:$k):$x", False),
        ("(G_SELECT GIConstant:$k, $a, $b):$x", False),
        ("(G_BITCAST (G_ADD $a, GIConstant:$k)):$x", False),
        ("(GIAllOf (G_ADD $a, GIConstant:$k):$x, (not 0:$k))", False),
    ],
)
def test_the_lanes_of_a_constant_in_a_test_differ_as_in_the_match(read, test, differs):
    [found] = read(f"(G_ABS $d, $x), (not {test})", "(COPY $d, $x)")
    assert any(isinstance(part, c.AreConstants) for part in parts_of((*found.checks,))) == differs


def test_a_test_may_be_of_a_name_that_a_let_gives(read):
    [direct] = read("(G_ABS $d, $x), (not (G_ABS $a):$x), (not i8:$x)")
    [named] = read("(G_ABS $d, $x), (GILet $y, $x), (not (G_ABS $a):$y), (not i8:$y)")
    assert [*named.checks] == [*direct.checks]


def test_a_reusing_rule_builds_from_left_to_right(read):
    apply = "(G_SUB $d, 0, (G_XOR (G_ABS $x), 7))"
    [found] = read("(G_FREEZE $d, $x)", apply, ", GIReusing")
    built = [line.split()[2] for line in lines(found.rewrite.actions) if " = " in line]
    assert built == ["G_CONSTANT", "G_ABS", "G_CONSTANT", "G_XOR", "G_SUB"]


def test_a_part_of_the_root_must_be_a_simple_access(read):
    [found] = read("(G_LOAD $d, $p)", "(G_ZEXTLOAD $d, $p, (GIAccess $d, 8, 0))")
    assert c.SimpleAccess(()) in [guard for guard, _ in found.guards]


def test_lets_that_double_are_past_the_limit(read):
    lets = "".join(f", (GILet $n{k + 1}, (GIAdd $n{k}, $n{k}))" for k in range(25))
    assert read(f"(G_ABS $d, GISplat:$n0){lets}") == ["limit"]


def test_tests_that_nest_through_fragments_are_past_the_limit(read):
    before = "def g0 : GICombinePatFrag<(outs), (ins $x), [(pattern (GIHasOneUse $x))]>;"
    for k in range(20):
        test = "(not " * 20 + f"(g{k} $x)" + ")" * 20
        before += f"def g{k + 1} : GICombinePatFrag<(outs), (ins $x), [(pattern {test})]>;"
    assert read("(G_ABS $d, $x), (g20 $x)", before=before) == ["limit"]


def test_sets_that_multiply_are_past_the_limit(read):
    before = "".join(f"def s{k} : GIOneOf<[G_ADD, G_SUB, G_MUL, G_OR]>;" for k in range(12))
    asked = "".join(f", (GIIsLegal s{k}, $x)" for k in range(12))
    assert read(f"(G_ABS $d, $x){asked}", before=before) == ["limit"]
