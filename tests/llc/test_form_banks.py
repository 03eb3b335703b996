"""After banks are selected, folds, lanes, packs and rules that reuse still give valid code."""

import pytest

from tests.llc.test_banks import TARGETS, llc

RULES = """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def by_lane : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $x, GIConstants:$c), (GIIsPowerOf2 $c)),
  (apply (G_SHL $d, $x, (GITypeOf<"$x"> (GILog2 $c))))>MIXIN;
def folded : GICombineRule<(defs root:$d),
  (match (G_XOR $d, (G_XOR $x, GIConstants:$a), GIConstants:$b)),
  (apply (G_XOR $d, $x, (GIFold (G_XOR $a, $b))))>MIXIN;
def whole_result : GICombineRule<(defs root:$d),
  (match (G_SUB $d, $x, $x)), (apply (GIReplaceReg $d, 0))>MIXIN;
def each_lane : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, (G_BUILD_VECTOR GIVariadic<>:$xs))),
  (apply (GIEach (G_FNEG $negated, $xs)), (G_BUILD_VECTOR $d, $negated))>MIXIN;
"""

FUNCTIONS = [
    ("by_lane", "<2 x i32>", "%r = mul T %a, <i32 2, i32 8>"),
    ("by_lane", "i32", "%r = mul T %a, 8"),
    ("folded", "i32", "%t = xor T %a, 5\n%r = xor T %t, 3"),
    ("folded", "<2 x i32>", "%t = xor T %a, <i32 5, i32 6>\n%r = xor T %t, <i32 3, i32 3>"),
    ("whole_result", "i64", "%r = sub T %a, %a"),
    ("whole_result", "<4 x i32>", "%r = sub T %a, %a"),
]
LANES = """%x:_(s32) = COPY $s0
    %y:_(s32) = COPY $s1
    %v:_(<2 x s32>) = G_BUILD_VECTOR %x, %y
    %r:_(<2 x s32>) = G_FNEG %v
    $d0 = COPY %r
    RET_ReallyLR implicit $d0"""


@pytest.mark.parametrize("mixin", ["", ", GIReusing"], ids=["plain", "reusing"])
def test_new_code_is_selected(lab, mixin):
    matcher, (flags, _) = lab.gicomb(RULES.replace("MIXIN", mixin)), TARGETS["aarch64"]
    source = "".join(
        f"define T @f{n}(T %a) {{\n{body}\nret T %r\n}}\n".replace("T", type_)
        for n, (_, type_, body) in enumerate(FUNCTIONS)
    )
    translated = llc(lab, source, *flags, "-O0", "-stop-after=irtranslator")
    by_hand = f"---\nname: f\nbody: |\n  bb.0:\n    {LANES}\n...\n"
    for text, rules in (translated, [f[0] for f in FUNCTIONS]), (by_hand, ["each_lane"]):
        banked = llc(lab, text, *flags, "-x=mir", "-run-pass=legalizer,regbankselect")
        outcome = matcher.run(banked, flags)
        assert [f.firings for f in outcome.functions] == [(rule,) for rule in rules]
        assert " G_" not in llc(lab, outcome.text, *flags, "-x=mir", "-run-pass=instruction-select")
