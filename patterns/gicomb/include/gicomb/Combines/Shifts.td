// Shifts, funnel shifts and rotations. A shift by the width or more gives poison, so a rule
// may do as it likes with one. An amount's type may be too narrow to count its operand's bits.

//===- Shifts that leave nothing --------------------------------------------------------------===//

// A shift by the width or more has no defined result.
def shifted_too_far : GCRule<
  (match (GC_SHIFT $out, $x, GIConstants:$n), (GIUge $n, (GIWidthOf $x))),
  (apply (G_IMPLICIT_DEF $out))>;

// A shift that is not too far in every lane is a constant, if the bits that remain are known.
class GCOnlyKnownBitsRemain<dag shift, dag known, int value> : GCRule<
  (match shift, (GIAny (GIUlt $n, (GIWidthOf $x))), known),
  (apply (GIReplaceReg $out, value))>;

// The low bits that remain are all 0.
def only_zeros_shifted_up : GCOnlyKnownBitsRemain<
  (G_SHL $out, $x, GIConstants:$n), (GIMaskIsZero $x, (GILShr -1, $n)), 0>;

// The high bits that remain are all 0, and so is the sign.
def only_zeros_shifted_down : GCOnlyKnownBitsRemain<
  (GC_SHR $out, $x, GIConstants:$n), (GIMaskIsZero $x, (GIShl -1, $n)), 0>;

// The high bits that remain are all 1, and so is the sign.
def only_ones_shifted_down : GCOnlyKnownBitsRemain<
  (G_ASHR $out, $x, GIConstants:$n),
  (GIUge $n, (GISub (GIWidthOf $x), (GICtlz (GINot (GIKnownOnes $x))))), -1>;

//===- One shift after another ----------------------------------------------------------------===//

def GC_UNSIGNED_SHIFT : GIOneOf<[G_SHL, G_LSHR, G_USHLSAT]>;
def GC_LOGICAL_SHIFT : GIOneOf<[G_SHL, G_LSHR]>;
def GC_SIGNED_SHIFT : GIOneOf<[G_ASHR, G_SSHLSAT]>;

// Shifting by a and then by b is shifting by a + b. A flag holds if it held for both steps.
def shift_amounts_added : GCRule<
  (match (GC_UNSIGNED_SHIFT $out, (GC_UNSIGNED_SHIFT GIScalar:$x, GISplat:$a):$inner,
                            GISplat:$b):$root,
         (GIUlt $b, (GISub (GIWidthOf $x), $a)), (GIHoldsWidthOf $b, $x)),
  (apply (GC_UNSIGNED_SHIFT $out, $x, (GIAdd $b, $a), (MIFlags (GIShared $root, $inner))))>,
  GIListed;

// Two shifts that together cover the width leave only the zeros that they shifted in.
def shifted_out_in_two_steps : GCRule<
  (match (GC_LOGICAL_SHIFT $out, (GC_LOGICAL_SHIFT GIScalar:$x, GISplat:$a), GISplat:$b),
         (GIUge $b, (GISub (GIWidthOf $x), $a))),
  (apply (GIReplaceReg $out, 0))>, GIListed;

// The amounts of signed shifts add up too, but past the sign bit nothing more changes.
def signed_shift_amounts_added : GCRule<
  (match (GC_SIGNED_SHIFT $out, (GC_SIGNED_SHIFT GIScalar:$x, GISplat:$a):$inner, GISplat:$b):$root,
         (GIHoldsWidthOf $b, $x), (GILet $room, (GISub (GISub (GIWidthOf $x), 1), $b))),
  (apply (GC_SIGNED_SHIFT $out, $x, (GITypeOf<"$b"> (GIAdd $b, (GIUMin $a, $room))),
                          (MIFlags (GIShared $root, $inner))))>, GIListed;

// ((x << a) op y) << b = (x << (a + b)) op (y << b), whose shifts do not wait for each other.
def shift_spread_over_logic : GCRule<
  (match (GC_SHIFT $out, (GC_BITWISE (GC_SHIFT GIScalar:$x, GISplat:$a):$inner, $y):$logic,
                   GISplat:$b),
         (GIHasOneUse $logic), (GIHasOneUse $inner), (GINe $b, 0),
         (GIUlt $b, (GISub (GIWidthOf $x), $a)), (GIHoldsWidthOf $b, $x)),
  (apply (GC_BITWISE $out, (GC_SHIFT $x, (GIAdd $b, $a)), (GC_SHIFT $y, $b)))>,
  GICommutative, GIListed;

// Shifting up and back down with the sign extends the low bits in place.
def up_and_down_extends_sign : GCRule<
  (match (G_ASHR $out, (G_SHL $x, GISplat:$up), GISplat:$down),
         (GIEq $up, $down), (GINe $up, 0), (GIUlt $up, (GIWidthOf $x))),
  (apply (G_SEXT_INREG $out, $x, (GISub (GIWidthOf $x), $up)))>, GIOnlyIfLegal, GIListed;

def GC_ADD_OR_OR : GIOneOf<[G_ADD, G_OR]>;

// (x + c) << n = (x << n) + (c << n), and so for an or.
def shift_spread_over_offset : GCRule<
  (match (G_SHL $out, (GC_ADD_OR_OR $x, GISplat:$c):$inner, GISplat:$n):$root,
         (GIHasOneUse $inner), (GIMayDistributeShift $root)),
  (apply (GC_ADD_OR_OR $out, (G_SHL $x, $n), (G_CONSTANT (GIShl $c, $n))))>, GIListed;

//===- Shifts and casts -----------------------------------------------------------------------===//

// ext(x) << n = zext(x << n) if only zeros leave the top of x. $zeros counts those that it has.
class GCShiftsBeforeExtending<dag test, dag flags> : GCRule<
  (match (G_SHL $out, (GC_EXT $x), GISplat:$n):$root,
         (GINe $n, 0), (GIUlt $n, (GIWidthOf $x)), (GIMayShiftBeforeExtending $root),
         (GILet $zeros, (GICtlz (GINot (GIKnownZeros $x)))), test),
  (apply (G_ZEXT $out, (G_SHL $x, (GITypeOf<"$x"> (GIZExt $n)), flags)))>, GIOnlyIfLegal;

// A zero is left for the sign, so the narrow shift overflows in neither sense.
def shifted_before_extending : GCShiftsBeforeExtending<(GIUlt $n, $zeros), (MIFlags $root)>;

// A one may reach the narrow sign bit, which is signed overflow there.
def shifted_to_top_before_extending
    : GCShiftsBeforeExtending<(GIEq $n, $zeros), (MIFlags $root, (not NoSWrap))>;

// trunc(x << n) = trunc(x) << n if that is not too far.
def truncated_before_shifting_up : GCRule<
  (match (G_TRUNC $out, (G_SHL $x, $n):$wide), (GIHasOneUse $wide),
         (GIAnyOf (not (GIIsLegalized)), (GIIsLegal G_SHL, $out, (GIShiftType $out))),
         (GIUlt (GIKnownUMax $n), (GIWidthOf $out))),
  (apply (G_SHL $out, (G_TRUNC $x), $n))>, GIListed;

// Bits that all come from the low 32 need only a 32-bit shift. Pieces that are stored keep their
// wide source, by which their stores can be merged.
def truncated_before_shifting_down : GCRule<
  (match (G_TRUNC $out, (GC_SHR $x, $n):$wide), (GIHasOneUse $wide),
         (GIUgt (GIWidthOf $x), 32), (GIUlt (GIWidthOf $out), 32), (not (GIIsStored $out)),
         (GILet $word, (GIWithWidth $x, 32)),
         (GIAnyOf (not (GIIsLegalized)), (GIIsLegal GC_SHR, $word, (GIShiftType $word))),
         (GIUle (GIKnownUMax $n), (GISub 32, (GIWidthOf $out)))),
  (apply (G_TRUNC GITypeOf<"$word">:$low, $x), (G_TRUNC $out, (GC_SHR $low, $n)))>,
  GIListed;

// trunc(x >> a) >> b = trunc(x >> (a + b)) if the truncation keeps just the top of x.
def top_part_shifted_down : GCRule<
  (match (G_LSHR $out, (G_TRUNC (G_LSHR $x, GISplat:$a)), GISplat:$b),
         (GIEq $a, (GISub (GIWidthOf $x), (GIWidthOf $out))),
         (GIUlt $b, (GIWidthOf $out)), (GIHoldsWidthOf $a, $x)),
  (apply (G_TRUNC $out, (G_LSHR $x, (GIAdd $a, $b))))>;

// For any other part of x, a mask clears the bits that the truncation would have dropped.
def inner_part_shifted_down : GCRule<
  (match (G_LSHR $out, (G_TRUNC (G_LSHR $x, GISplat:$a):$wide):$part, GISplat:$b),
         (GIHasOneUse $part), (GIHasOneUse $wide),
         (GILet $dropped, (GISub (GIWidthOf $x), (GIWidthOf $out))), (GINe $a, $dropped),
         (GIUlt $b, (GIWidthOf $out)), (GIUlt $b, (GISub (GIWidthOf $x), $a)),
         (GIHoldsWidthOf $a, $x)),
  (apply (G_TRUNC $out, (G_AND (G_LSHR $x, (GIAdd $a, $b)),
                               (G_CONSTANT (GILShr -1, (GIAdd $dropped, $b))))))>;

//===- Funnel shifts --------------------------------------------------------------------------===//

def GC_FUNNEL : GIOneOf<[G_FSHL, G_FSHR]>;
def GC_ROTATE : GIInStep<GC_FUNNEL, [G_ROTL, G_ROTR]>;

// A funnel shift that feeds a value its own bits rotates it.
def funnel_of_one_value : GCRule<
  (match (GC_FUNNEL $out, $x, $x, $n)),
  (apply (GC_ROTATE $out, $x, $n))>, GIOnlyIfLegal, GIListed;

// A funnel shift takes its amount modulo the width.
def funnel_amount_reduced : GCRule<
  (match (GC_FUNNEL $out, GIScalar:$high, $low, GISplat:$n), (GIUge $n, (GIWidthOf $out))),
  (apply (GC_FUNNEL $out, $high, $low, (GIURem $n, (GIWidthOf $out))))>, GIListed;
