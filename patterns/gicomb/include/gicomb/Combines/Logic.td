// And, or and exclusive or.

def bitwise_op : GIOneOf<[G_AND, G_OR, G_XOR]>;

//===- Masks ----------------------------------------------------------------------------------===//

// (x & a) & b = x & (a & b)
def masked_twice : GicombRule<
  (match (G_AND $out, (G_AND GIScalar:$x, GISplat:$a), GISplat:$b)),
  (apply (G_AND $out, $x, (GIAnd $a, $b)))>, GIListed;

// There is no need to set bits that a mask then clears.
def set_then_masked_off : GicombRule<
  (match (G_AND $out, (G_OR GIScalar:$x, GISplat:$set), GISplat:$mask),
         (GIEq (GIAnd $set, $mask), 0)),
  (apply (G_AND $out, $x, $mask))>, GIListed;

// (x & y) ^ y = ~x & y
def common_bits_toggled : GicombRule<
  (match (G_XOR $out, (G_AND $x, $y):$common, $y), (GIHasOneUse $common)),
  (apply (G_AND $out, (G_XOR $x, -1), $y))>, GICommutative, GIListed;

def upward_carrying_op : GIOneOf<[G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR]>;

// Low bits of these results depend on low bits alone, so compute only those that the mask keeps.
def only_masked_bits_computed : GicombRule<
  (match (G_AND $out, (upward_carrying_op GIScalar:$x, $y):$wide, GISplat:$mask),
         (GIHasOneUse $wide), (GIIsLowMask $mask), (not (GIIsAllOnes $mask)),
         (GILet $narrow, (GIWithWidth $out, (GICtpop $mask))),
         (GITruncIsFree $out, $narrow), (GIZExtIsFree $narrow, $out)),
  (apply (G_TRUNC GITypeOf<"$narrow">:$low_x, $x),
         (G_TRUNC GITypeOf<"$narrow">:$low_y, $y),
         (G_AND $out, (G_ZEXT (upward_carrying_op $low_x, $low_y)), $mask))>,
  GIOnlyIfLegal, GIListed;

//===- Operands that change nothing -----------------------------------------------------------===//

// x & y is the operand that the apply names, if the other has a 1 wherever that one may have.
// Little is gained where no bit of y is known, and then x is not analysed.
class MaskChangesNothing<dag harmless, dag result> : GicombRule<
  (match (G_AND $out, $x, $y), (GINe (GIOr (GIKnownZeros $y), (GIKnownOnes $y)), 0),
         (GIIsAllOnes harmless)),
  (apply result)>, GIListed;

// y clears no bit that x may have.
def right_side_clears_nothing
    : MaskChangesNothing<(GIOr (GIKnownZeros $x), (GIKnownOnes $y)), (GIReplaceReg $out, $x)>;

// x clears no bit that y may have.
def left_side_clears_nothing
    : MaskChangesNothing<(GIOr (GIKnownZeros $y), (GIKnownOnes $x)), (GIReplaceReg $out, $y)>;

// x | y = x if x has every bit that y may have.
def one_side_sets_nothing : GicombRule<
  (match (G_OR $out, $x, $y), (GIIsAllOnes (GIOr (GIKnownOnes $x), (GIKnownZeros $y)))),
  (apply (GIReplaceReg $out, $x))>, GICommutative, GIListed;

//===- One step that both operands have taken -------------------------------------------------===//

def shared_extension : GIOneOf<[G_ANYEXT, G_SEXT, G_ZEXT]>;
def shared_shift_or_mask : GIOneOf<[G_AND, G_SHL, G_LSHR, G_ASHR]>;

// ext(x) op ext(y) = ext(x op y)
def bits_combined_before_extending : GicombRule<
  (match (bitwise_op $out, (shared_extension $x):$left, (shared_extension GITypeOf<"$x">:$y):$right),
         (GIHasOneUse $left), (GIHasOneUse $right)),
  (apply (shared_extension $out, (bitwise_op $x, $y)))>, GIOnlyIfLegal, GIListed;

// trunc(x) op trunc(y) = trunc(x op y). Other rules narrow it if y is constant or casts are free.
def bits_combined_before_truncating : GicombRule<
  (match (bitwise_op $out, (G_TRUNC $x):$left, (G_TRUNC GITypeOf<"$x">:$y):$right),
         (GIHasOneUse $left), (GIHasOneUse $right), (not GISplat:$y),
         (not (GIAllOf (GIZExtIsFree $out, $x), (GITruncIsFree $x, $out)))),
  (apply (G_TRUNC $out, (bitwise_op $x, $y)))>, GIOnlyIfLegal, GIListed;

// (x << z) op (y << z) = (x op y) << z, and so for the other shifts and for a mask z.
def bits_combined_before_moving : GicombRule<
  (match (bitwise_op $out, (shared_shift_or_mask $x, $z):$left,
                           (shared_shift_or_mask $y, GITypeOf<"$z">:$again):$right),
         (GIHasOneUse $left), (GIHasOneUse $right), (one_value $z, $again)),
  (apply (shared_shift_or_mask $out, (bitwise_op $x, $y), $z))>, GIOnlyIfLegal, GIListed;
