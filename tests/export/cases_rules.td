// Rules for test_cases.py. They need not be right: each is here for the checks that it has.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// No sampling would find these constants.
def inverse : GICombineRule<(defs root:$d),
  (match (G_MUL i32:$d, $x, GIConstant:$c), (GIEq (GIMul $c, 1234567), 1)),
  (apply (G_SUB $d, 0, $x))>;
def window : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, GIConstant:$c), (GIUgt $c, 1000), (GIUlt $c, 1003), (GINe $c, 1001)),
  (apply (G_OR $d, $x, $c))>;
def odd_width : GICombineRule<(defs root:$d),
  (match (G_UMULH $d, $x, $y), (GIEq (GIMul (GIWidthOf $x), 3), 39)), (apply (G_SHL $d, $x, $y))>;
def seven_lanes : GICombineRule<(defs root:$d),
  (match (G_SMULH $d, $x, $y), (GIEq (GILanesOf $x), 7)), (apply (G_SHL $d, $x, $y))>;
def sixteen_sources : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIEq (GILanesOf $xs), 16)),
  (apply (G_IMPLICIT_DEF $d))>;

def analysed : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIMaskIsZero $y, 15), (GINonNegative $x), (GINonZero $y)),
  (apply (G_XOR $d, $x, $y))>;
def analysed_result : GICombineRule<(defs root:$d),
  (match (G_ABS $d, (G_ADD $x, $y):$sum), (GINonNegative $sum)), (apply (G_SUB $d, $x, $y))>;

def flagged : GICombineRule<(defs root:$d),
  (match (G_FADD $d, (G_FMUL $x, GIFloat<"2.0">, (MIFlags FmNsz, (not FmNoNans))):$twice, $y),
         (GIHasOneUse $twice)),
  (apply (G_FSUB $d, $x, $y))>, GICommutative;
def three_uses : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, (G_ICMP GIIntPred<"slt">, $x, 0), (G_SUB 0, $x), $x)),
  (apply (G_ABS $d, $x))>;

def by_zero : GICombinePatFrag<(outs root:$r), (ins $x),
  !foreach(op, [G_ROTL, G_ROTR], (pattern (op $r, $x, 0)))>;
def looped : GICombineRule<(defs root:$d), (match (by_zero $d, $x)), (apply (G_FREEZE $d, $x))>;

def immediates : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, (G_SEXT_INREG $x, $a), $b), (GIUle $a, $b)),
  (apply (G_SEXT_INREG $d, $x, $a))>;
def some_lane : GICombineRule<(defs root:$d),
  (match (G_UDIV $d, $x, GIConstants:$c), (GIAny (GIEq $c, 0))), (apply (G_IMPLICIT_DEF $d))>;
def low_byte : GICombineRule<(defs root:$d),
  (match (G_AND i32:$d, (G_LOAD $p):$load, 255), (GIHasOneUse $load)),
  (apply (G_ZEXTLOAD $d, $p, (GIAccess $load, 8, 0)))>;
def slot : GICombineRule<(defs root:$d),
  (match (G_PTR_ADD $d, (G_FRAME_INDEX $f):$p, 8)), (apply (COPY $d, $p))>;
def global : GICombineRule<(defs root:$d),
  (match (G_PTR_ADD $d, (G_GLOBAL_VALUE $g):$p, 16)), (apply (COPY $d, $p))>;
def scaled : GICombineRule<(defs root:$d),
  (match (G_SUB $d, $x, (G_VSCALE $n))), (apply (G_FREEZE $d, $x))>;

def when_legal : GICombineRule<(defs root:$d),
  (match (G_UMAX $d, $x, (G_SUB 0, $x))), (apply (G_CTLZ $d, $x))>, GIOnlyIfLegal;
def when_free : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, GIConstant:$mask), (GIIsLowMask $mask),
         (GILet $narrow, (GIWithWidth $x, (GICtpop $mask))), (GIZExtIsFree $narrow, $x)),
  (apply (G_FREEZE $d, $x))>;
