"""Rules that match a `G_PHI` build valid MIR."""

import pytest

from tests.support.mir import instructions

RULES = """
def one_value : GICombineRule<(defs root:$d),
  (match (G_PHI i32:$d, $x, $left, $x, $right)), (apply (GIReplaceReg $d, $x))>;
def sink : GICombineRule<(defs root:$d),
  (match (G_ADD $a, $x, 1), (G_ADD $b, $x, 1), (G_PHI $d, $a, $left, $b, $right)),
  (apply (G_ADD $d, $x, 1))>;
def reloads : GICombineRule<(defs root:$d),
  (match (G_LOAD $v, $p), (G_PHI $t, $x, $left, $v, $right), (G_ABS $d, $t)),
  (apply (G_LOAD $d, $p))>;
def cancels : GICombineRule<(defs root:$d),
  (match (G_PHI $p, $x, $left, $y, $right), (G_SUB $d, $p, $p)), (apply (G_AND $d, $x, 0))>;
"""


@pytest.fixture(scope="module")
def matcher(lab):
    return lab.gicomb(RULES)


def diamond(left, right, join):
    return f"""---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $w0, $w1
    %x:_(s32) = COPY $w0
    %y:_(s32) = COPY $w1
    %one:_(s32) = G_CONSTANT i32 1
    G_BRCOND %y, %bb.2
  bb.1:
    %a:_(s32) = {left}
    G_BR %bb.3
  bb.2:
    %b:_(s32) = {right}
  bb.3:
    {join.replace("; ", chr(10) + "    ")}
    RET_ReallyLR implicit %r
...
"""


@pytest.mark.parametrize(
    ("left", "right", "join", "firings"),
    [
        ("COPY %y", "COPY %y", "%r:_(s32) = G_PHI %x, %bb.1, %x, %bb.2", ("one_value",)),
        ("COPY %x", "COPY %x", "%r:_(s32) = G_PHI %a, %bb.1, %b, %bb.2", ()),
        (
            "G_ABS %x",
            "G_ABS %y",
            "%p:_(s32) = G_PHI %x, %bb.1, %b, %bb.2; %r:_(s32) = G_SUB %p, %p",
            ("cancels",),
        ),
        (
            "G_ABS %x",
            "G_ABS %y",
            "%p:_(s32) = G_PHI %a, %bb.1, %b, %bb.2; %r:_(s32) = G_SUB %p, %p",
            (),
        ),
    ],
)
def test_an_operand_is_read_only_where_it_is_defined(matcher, left, right, join, firings):
    assert matcher.run(diamond(left, right, join)).functions[0].firings == firings


def test_new_code_comes_after_every_phi(matcher):
    join = (
        "%p:_(s32) = G_PHI %a, %bb.1, %b, %bb.2; %q:_(s32) = G_PHI %x, %bb.1, %y, %bb.2; "
        "%r:_(s32) = G_OR %p, %q"
    )
    (rewrite,) = matcher.run(diamond("G_ADD %x, %one", "G_ADD %x, %one", join)).functions
    opcodes = [line.split()[2] for line in instructions(rewrite.after)[-4:]]
    assert opcodes == ["G_PHI", "G_CONSTANT", "G_ADD", "G_OR"]


def test_a_load_from_the_last_round_of_a_loop_is_not_folded(matcher):
    text = """---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $w0, $x1
    %x:_(s32) = COPY $w0
    %p:_(p0) = COPY $x1
  bb.1:
    %t:_(s32) = G_PHI %x, %bb.0, %v, %bb.1
    %r:_(s32) = G_ABS %t
    %v:_(s32) = G_LOAD %p :: (load (s32))
    G_BRCOND %r, %bb.1
  bb.2:
    RET_ReallyLR
...
"""
    assert not matcher.run(text).counts
