// One rule for each common shape of exported C++.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// A scalar constant needs no lambda.
def scalar_constant : GICombineRule<
  (defs root:$out),
  (match (G_UREM GIScalar:$out, $x, GIConstant:$c), (GIIsPowerOf2 $c)),
  (apply (G_AND $out, $x, (GISub $c, 1)))>;

// C++ checks a literal again. The legalizer is asked about each new instruction.
def literal_and_use : GICombineRule<
  (defs root:$out),
  (match (G_ABS $out, (G_XOR $x, -1):$not), (GIHasOneUse $not)),
  (apply (G_SMAX $out, (G_ADD $x, 1), $not))>, GIOnlyIfLegal;

// A splat is one number, which may have another width than the value.
def splat_amount : GICombineRule<
  (defs root:$out),
  (match (G_ROTL $out, $x, GISplat:$n), (GIUlt $n, (GIWidthOf $x)), (GINe $n, 0)),
  (apply (G_ROTR $out, $x, (GITypeOf<"$n"> (GISub (GIWidthOf $x), $n))))>;

// Lanes that differ are tested and computed one by one.
def each_lane : GICombineRule<
  (defs root:$out),
  (match (G_XOR $out, (G_OR $x, GIConstants:$c), $y), (GIMaskIsZero $x, $c), (GINe $c, 0)),
  (apply (G_XOR $out, (G_SUB $x, (GINeg $c)), $y))>;

// Poison flags are kept only where the rule asks for them.
def flags_kept : GICombineRule<
  (defs root:$out),
  (match (G_FSUB $out, $x, (G_FNEG $y)):$sub),
  (apply (G_FADD $out, $x, $y))>;

// The pass's builder may fold or reuse what this one builds.
def reusing : GICombineRule<
  (defs root:$out),
  (match (G_MUL $out, (G_MUL $x, GISplat:$a), GISplat:$b)),
  (apply (G_MUL $out, $x, (GIMul $a, $b)))>, GIReusing;

// The author's C++ stands as it was written.
def own_predicate : GICombineRule<
  (defs root:$out),
  (match (G_UMIN $out, $x, $y):$min, (GINonNegative $y),
         [{ return ${min}->getParent()->isEntryBlock(); // Only here. }]),
  (apply (G_SMIN $out, (G_ABS $x), $y))>;

// A freeze hides a false hint, so a constant that replaces it must have none.
def frozen_float : GICombineRule<
  (defs root:$out),
  (match (G_FREEZE GIScalar:$out, GIFloat<"1.0">:$one)),
  (apply (GIReplaceReg $out, $one))>;
