// Shifts, funnel shifts and rotations. A shift by the width or more gives poison, so a rule
// may do as it likes with one. An amount's type may be too narrow to count its operand's bits.

def plain_shift : GIOneOf<[G_SHL, G_LSHR, G_ASHR]>;
def rightward_shift : GIOneOf<[G_LSHR, G_ASHR]>;

//===- Shifts that leave nothing --------------------------------------------------------------===//

// A shift by the width or more has no defined result.
def shifted_too_far : GicombRule<
  (match (plain_shift $out, $x, GIConstants:$n), (GIUge $n, (GIWidthOf $x))),
  (apply (G_IMPLICIT_DEF $out))>;

// A shift that is not too far in every lane is a constant, if the bits that remain are known.
class OnlyKnownBitsRemain<dag shift, dag known, int value> : GicombRule<
  (match shift, (GIAny (GIUlt $n, (GIWidthOf $x))), known),
  (apply (GIReplaceReg $out, value))>;

// The low bits that remain are all 0.
def only_zeros_shifted_up : OnlyKnownBitsRemain<
  (G_SHL $out, $x, GIConstants:$n), (GIMaskIsZero $x, (GILShr -1, $n)), 0>;

// The high bits that remain are all 0, and so is the sign.
def only_zeros_shifted_down : OnlyKnownBitsRemain<
  (rightward_shift $out, $x, GIConstants:$n), (GIMaskIsZero $x, (GIShl -1, $n)), 0>;

// The high bits that remain are all 1, and so is the sign.
def only_ones_shifted_down : OnlyKnownBitsRemain<
  (G_ASHR $out, $x, GIConstants:$n),
  (GIUge $n, (GISub (GIWidthOf $x), (GICtlz (GINot (GIKnownOnes $x))))), -1>;

//===- One shift after another ----------------------------------------------------------------===//

def unsigned_shift : GIOneOf<[G_SHL, G_LSHR, G_USHLSAT]>;
def zero_filling_shift : GIOneOf<[G_SHL, G_LSHR]>;
def signed_shift : GIOneOf<[G_ASHR, G_SSHLSAT]>;

// Shifting by a and then by b is shifting by a + b. A flag holds if it held for both steps.
def shift_amounts_added : GicombRule<
  (match (unsigned_shift $out, (unsigned_shift GIScalar:$x, GISplat:$a):$inner, GISplat:$b):$root,
         (GIUlt $b, (GISub (GIWidthOf $x), $a)), (GIHoldsWidthOf $b, $x)),
  (apply (unsigned_shift $out, $x, (GIAdd $b, $a), (MIFlags (GIShared $root, $inner))))>, GIListed;

// Two shifts that together cover the width leave only the zeros that they shifted in.
def shifted_out_in_two_steps : GicombRule<
  (match (zero_filling_shift $out, (zero_filling_shift GIScalar:$x, GISplat:$a), GISplat:$b),
         (GIUge $b, (GISub (GIWidthOf $x), $a))),
  (apply (GIReplaceReg $out, 0))>, GIListed;

// The amounts of signed shifts add up too, but past the sign bit nothing more changes.
def signed_shift_amounts_added : GicombRule<
  (match (signed_shift $out, (signed_shift GIScalar:$x, GISplat:$a):$inner, GISplat:$b):$root,
         (GIHoldsWidthOf $b, $x), (GILet $room, (GISub (GISub (GIWidthOf $x), 1), $b))),
  (apply (signed_shift $out, $x, (GITypeOf<"$b"> (GIAdd $b, (GIUMin $a, $room))),
                       (MIFlags (GIShared $root, $inner))))>, GIListed;

// ((x << a) op y) << b = (x << (a + b)) op (y << b), whose shifts do not wait for each other.
def shift_spread_over_logic : GicombRule<
  (match (plain_shift $out, (bitwise_op (plain_shift GIScalar:$x, GISplat:$a):$inner, $y):$logic,
                      GISplat:$b),
         (GIHasOneUse $logic), (GIHasOneUse $inner), (GINe $b, 0),
         (GIUlt $b, (GISub (GIWidthOf $x), $a)), (GIHoldsWidthOf $b, $x)),
  (apply (bitwise_op $out, (plain_shift $x, (GIAdd $b, $a)), (plain_shift $y, $b)))>,
  GICommutative, GIListed;

// Shifting up and back down with the sign extends the low bits in place.
def up_and_down_extends_sign : GicombRule<
  (match (G_ASHR $out, (G_SHL $x, GISplat:$up), GISplat:$down),
         (GIEq $up, $down), (GINe $up, 0), (GIUlt $up, (GIWidthOf $x))),
  (apply (G_SEXT_INREG $out, $x, (GISub (GIWidthOf $x), $up)))>, GIOnlyIfLegal, GIListed;

def offsetting_op : GIOneOf<[G_ADD, G_OR]>;

// (x + c) << n = (x << n) + (c << n), and so for an or.
def shift_spread_over_offset : GicombRule<
  (match (G_SHL $out, (offsetting_op $x, GISplat:$c):$inner, GISplat:$n):$root,
         (GIHasOneUse $inner), (GIMayDistributeShift $root)),
  (apply (offsetting_op $out, (G_SHL $x, $n), (G_CONSTANT (GIShl $c, $n))))>, GIListed;

//===- Shifts and casts -----------------------------------------------------------------------===//

def shifted_extension : GIOneOf<[G_ANYEXT, G_SEXT, G_ZEXT]>;

// ext(x) << n = zext(x << n) if only zeros leave the top of x. $zeros counts those that it has.
class ShiftsBeforeExtending<dag test, dag flags> : GicombRule<
  (match (G_SHL $out, (shifted_extension $x), GISplat:$n):$root,
         (GINe $n, 0), (GIUlt $n, (GIWidthOf $x)), (GIMayShiftBeforeExtending $root),
         (GILet $zeros, (GICtlz (GINot (GIKnownZeros $x)))), test),
  (apply (G_ZEXT $out, (G_SHL $x, (GITypeOf<"$x"> (GIZExt $n)), flags)))>, GIOnlyIfLegal;

// A zero is left for the sign, so the narrow shift overflows in neither sense.
def shifted_before_extending : ShiftsBeforeExtending<(GIUlt $n, $zeros), (MIFlags $root)>;

// A one may reach the narrow sign bit, which is signed overflow there.
def shifted_to_top_before_extending
    : ShiftsBeforeExtending<(GIEq $n, $zeros), (MIFlags $root, (not NoSWrap))>;

// trunc(x << n) = trunc(x) << n if that is not too far.
def truncated_before_shifting_up : GicombRule<
  (match (G_TRUNC $out, (G_SHL $x, $n):$wide), (GIHasOneUse $wide),
         (GIAnyOf (not (GIIsLegalized)), (GIIsLegal G_SHL, $out, (GIShiftType $out))),
         (GIUlt (GIKnownUMax $n), (GIWidthOf $out))),
  (apply (G_SHL $out, (G_TRUNC $x), $n))>, GIListed;

// Bits that all come from the low 32 need only a 32-bit shift. Pieces that are stored keep their
// wide source, by which their stores can be merged.
def truncated_before_shifting_down : GicombRule<
  (match (G_TRUNC $out, (rightward_shift $x, $n):$wide), (GIHasOneUse $wide),
         (GIUgt (GIWidthOf $x), 32), (GIUlt (GIWidthOf $out), 32), (not (GIIsStored $out)),
         (GILet $word, (GIWithWidth $x, 32)),
         (GIAnyOf (not (GIIsLegalized)), (GIIsLegal rightward_shift, $word, (GIShiftType $word))),
         (GIUle (GIKnownUMax $n), (GISub 32, (GIWidthOf $out)))),
  (apply (G_TRUNC GITypeOf<"$word">:$low, $x), (G_TRUNC $out, (rightward_shift $low, $n)))>,
  GIListed;

// trunc(x >> a) >> b = trunc(x >> (a + b)) if the truncation keeps just the top of x.
def top_part_shifted_down : GicombRule<
  (match (G_LSHR $out, (G_TRUNC (G_LSHR $x, GISplat:$a)), GISplat:$b),
         (GIEq $a, (GISub (GIWidthOf $x), (GIWidthOf $out))),
         (GIUlt $b, (GIWidthOf $out)), (GIHoldsWidthOf $a, $x)),
  (apply (G_TRUNC $out, (G_LSHR $x, (GIAdd $a, $b))))>;

// For any other part of x, a mask clears the bits that the truncation would have dropped.
def inner_part_shifted_down : GicombRule<
  (match (G_LSHR $out, (G_TRUNC (G_LSHR $x, GISplat:$a):$wide):$part, GISplat:$b),
         (GIHasOneUse $part), (GIHasOneUse $wide),
         (GILet $dropped, (GISub (GIWidthOf $x), (GIWidthOf $out))), (GINe $a, $dropped),
         (GIUlt $b, (GIWidthOf $out)), (GIUlt $b, (GISub (GIWidthOf $x), $a)),
         (GIHoldsWidthOf $a, $x)),
  (apply (G_TRUNC $out, (G_AND (G_LSHR $x, (GIAdd $a, $b)),
                               (G_CONSTANT (GILShr -1, (GIAdd $dropped, $b))))))>;

//===- Funnel shifts --------------------------------------------------------------------------===//

// (high << up) | (low >> down) is a funnel shift if the amounts add up to the width.
class JoinsOppositeShifts<dag shifts, dag test, dag funnel> : GicombRule<
  (match shifts, test), (apply funnel)>,
  GICommutative, GIOnlyIfLegal, GIListed;

// Both amounts are constants.
def opposite_shifts_joined : JoinsOppositeShifts<
  (G_OR $out, (G_SHL $high, GISplat:$up), (G_LSHR $low, GISplat:$down)),
  (GIEq $up, (GISub (GIWidthOf $out), $down)),
  (G_FSHR $out, $high, $low, $down)>;

// The shift down is by the rest of the width.
def opposite_shifts_joined_left : JoinsOppositeShifts<
  (G_OR $out, (G_SHL $high, $up), (G_LSHR $low, (G_SUB GISplat:$width, $up))),
  (GIEq $width, (GIWidthOf $out)),
  (G_FSHL $out, $high, $low, $up)>;

// The shift up is by the rest of the width.
def opposite_shifts_joined_right : JoinsOppositeShifts<
  (G_OR $out, (G_SHL $high, (G_SUB GISplat:$width, $down)), (G_LSHR $low, $down)),
  (GIEq $width, (GIWidthOf $out)),
  (G_FSHR $out, $high, $low, $down)>;

def either_funnel : GIOneOf<[G_FSHL, G_FSHR]>;
def same_way_rotation : GIInStep<either_funnel, [G_ROTL, G_ROTR]>;

// A funnel shift that feeds a value its own bits rotates it.
def funnel_of_one_value : GicombRule<
  (match (either_funnel $out, $x, $x, $n)),
  (apply (same_way_rotation $out, $x, $n))>, GIOnlyIfLegal, GIListed;

// A funnel shift takes its amount modulo the width.
def funnel_amount_reduced : GicombRule<
  (match (either_funnel $out, GIScalar:$high, $low, GISplat:$n), (GIUge $n, (GIWidthOf $out))),
  (apply (either_funnel $out, $high, $low, (GIURem $n, (GIWidthOf $out))))>, GIListed;
