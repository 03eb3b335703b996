// And, or and exclusive or.

//===- Masks ----------------------------------------------------------------------------------===//

// (x & a) & b = x & (a & b)
def masked_twice : GCRule<
  (match (G_AND $out, (G_AND GIScalar:$x, GISplat:$a), GISplat:$b)),
  (apply (G_AND $out, $x, (GIAnd $a, $b)))>, GIListed;

// There is no need to set bits that a mask then clears.
def set_then_masked_off : GCRule<
  (match (G_AND $out, (G_OR GIScalar:$x, GISplat:$set), GISplat:$mask),
         (GIEq (GIAnd $set, $mask), 0)),
  (apply (G_AND $out, $x, $mask))>, GIListed;

// (x & y) ^ y = ~x & y
def common_bits_toggled : GCRule<
  (match (G_XOR $out, (G_AND $x, $y):$common, $y), (GIHasOneUse $common)),
  (apply (G_AND $out, (G_XOR $x, -1), $y))>, GICommutative, GIListed;

// Low bits of these results depend on low bits alone, so compute only those that the mask keeps.
def only_masked_bits_computed : GCRule<
  (match (G_AND $out, (GC_MODULAR GIScalar:$x, $y):$wide, GISplat:$mask),
         (GIHasOneUse $wide), (GIIsLowMask $mask), (not (GIIsAllOnes $mask)),
         (GILet $narrow, (GIWithWidth $out, (GICtpop $mask))),
         (GITruncIsFree $out, $narrow), (GIZExtIsFree $narrow, $out)),
  (apply (G_TRUNC GITypeOf<"$narrow">:$low_x, $x),
         (G_TRUNC GITypeOf<"$narrow">:$low_y, $y),
         (G_AND $out, (G_ZEXT (GC_MODULAR $low_x, $low_y)), $mask))>,
  GIOnlyIfLegal, GIListed;

//===- Operands that change nothing -----------------------------------------------------------===//

// x & y is the operand that the apply names, if the other has a 1 wherever that one may have.
// Little is gained where no bit of y is known, and then x is not analysed.
class GCMaskChangesNothing<dag harmless, dag result> : GCRule<
  (match (G_AND $out, $x, $y), (GINe (GIKnownZeros $y), (GIKnownOnes $y)), (GIIsAllOnes harmless)),
  (apply result)>, GIListed;

// y clears no bit that x may have.
def right_side_clears_nothing
    : GCMaskChangesNothing<(GIOr (GIKnownZeros $x), (GIKnownOnes $y)), (GIReplaceReg $out, $x)>;

// x clears no bit that y may have.
// gicomb: ignore[uncovered-commute]
def left_side_clears_nothing
    : GCMaskChangesNothing<(GIOr (GIKnownZeros $y), (GIKnownOnes $x)), (GIReplaceReg $out, $y)>;

// x | y = x if x has every bit that y may have.
def one_side_sets_nothing : GCRule<
  (match (G_OR $out, $x, $y), (GIIsAllOnes (GIOr (GIKnownOnes $x), (GIKnownZeros $y)))),
  (apply (GIReplaceReg $out, $x))>, GICommutative, GIListed;
