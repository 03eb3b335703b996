// Copies, sums, differences and products of integers.

// A copy is its source, wherever their types, banks and classes agree.
def copy_is_its_source : GCRule<
  (match (COPY $out, $x)),
  (apply (GIReplaceReg $out, $x))>;

//===- Constants ------------------------------------------------------------------------------===//

def GC_INT_BINARY : GIOneOf<[
  G_ADD, G_SUB, G_MUL, G_UDIV, G_SDIV, G_UREM, G_SREM, G_AND, G_OR, G_XOR,
  G_SHL, G_LSHR, G_ASHR, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_PTR_ADD]>;

// An operation on two constants is a constant.
def integer_of_two_constants : GCRule<
  (match (GC_INT_BINARY $out, GISplat:$a, GISplat:$b), (not GIVector:$out)),
  (apply (GIReplaceReg $out, (GIFold (GC_INT_BINARY $a, $b))))>, GIListed;

// A constant, or one that a barrier hides so that it stays where it was hoisted to.
def gc_any_constant : GICombinePatFrag<(outs root:$c), (ins), [
  (pattern (G_CONSTANT $c, $value)),
  (pattern (G_CONSTANT_FOLD_BARRIER $c, $hidden))]>;

// $left is such a constant and $right is not.
def gc_only_left_is_constant : GICombinePatFrag<(outs), (ins $left, $right), [
  (pattern (GIAllOf (gc_any_constant):$left, (not (gc_any_constant):$right)))]>;

def GC_INT_SYMMETRIC : GIOneOf<[
  G_ADD, G_MUL, G_AND, G_OR, G_XOR, G_SMIN, G_SMAX, G_UMIN, G_UMAX,
  G_UMULH, G_SMULH, G_UADDSAT, G_SADDSAT]>;
def GC_CHECKED_SYMMETRIC : GIOneOf<[G_UADDO, G_SADDO, G_UMULO, G_SMULO]>;
def GC_FIXED_POINT_MUL : GIOneOf<[G_SMULFIX, G_UMULFIX, G_SMULFIXSAT, G_UMULFIXSAT]>;

// c op x = x op c. The other rules then look for a constant on the right alone.
def integer_constant_goes_right : GCRule<
  (match (GC_INT_SYMMETRIC $out, $c, $x):$root, (gc_only_left_is_constant $c, $x)),
  (apply (GC_INT_SYMMETRIC $out, $x, $c, (MIFlags $root)))>, GIListed;

// Whether a sum or a product overflows does not depend on the order either.
def checked_constant_goes_right : GCRule<
  (match (GC_CHECKED_SYMMETRIC $out, $overflow, $c, $x), (gc_only_left_is_constant $c, $x)),
  (apply (GC_CHECKED_SYMMETRIC $out, $overflow, $x, $c))>, GIListed;

// Both factors of a fixed-point product have the same scale, so they can change places.
def fixed_point_constant_goes_right : GCRule<
  (match (GC_FIXED_POINT_MUL $out, $c, $x, $scale), (gc_only_left_is_constant $c, $x)),
  (apply (GC_FIXED_POINT_MUL $out, $x, $c, $scale))>, GIListed;

//===- Two constants in a chain of sums and differences ---------------------------------------===//

// (x + a) - b = x + (a - b)
def raised_then_lowered : GCRule<
  (match (G_SUB $out, (G_ADD $x, (G_CONSTANT $a)):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_ADD $out, $x, (GISub $a, $b)))>;

// b - (x + a) = (b - a) - x
def raised_then_taken_away : GCRule<
  (match (G_SUB $out, (G_CONSTANT $b), (G_ADD $x, (G_CONSTANT $a)):$inner), (GIHasOneUse $inner)),
  (apply (G_SUB $out, (GISub $b, $a), $x))>;

// (x - a) - b = x - (a + b)
def lowered_twice : GCRule<
  (match (G_SUB $out, (G_SUB $x, (G_CONSTANT $a)):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_SUB $out, $x, (GIAdd $a, $b)))>;

// (a - x) - b = (a - b) - x
def taken_away_then_lowered : GCRule<
  (match (G_SUB $out, (G_SUB (G_CONSTANT $a), $x):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_SUB $out, (GISub $a, $b), $x))>;

// (x - a) + b = x + (b - a)
def lowered_then_raised : GCRule<
  (match (G_ADD $out, (G_SUB $x, (G_CONSTANT $a)):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_ADD $out, $x, (GISub $b, $a)))>;

// (x + a) + b = x + (a + b). Where b is 0, the inner sum is the better result: it has its flags.
def raised_twice : GCRule<
  (match (G_ADD $out, (G_ADD $x, GISplat:$a), GISplat:$b), (not 0:$b), (not GISplat:$x)),
  (apply (G_ADD $out, $x, (GIAdd $a, $b)))>;

// (x + a) + y or y + (x + a). GICommutative would also turn the inner sum round.
def gc_sum_with_offset_term : GICombinePatFrag<(outs root:$sum, $inner), (ins $x, $a, $y), [
  (pattern (G_ADD $inner, $x, GISplat:$a), (G_ADD $sum, $inner, $y)),
  (pattern (G_ADD $inner, $x, GISplat:$a), (G_ADD $sum, $y, $inner))]>;

// (x + a) + y = (x + y) + a, so that the constant can meet another one further out.
def offset_moves_outward : GCRule<
  (match (gc_sum_with_offset_term $out, $inner, $x, $a, $y),
         (not GISplat:$x), (not GISplat:$y), (GIMayReassociate $inner, $y)),
  (apply (G_ADD $out, (G_ADD $x, $y), $a))>;

//===- Differences ----------------------------------------------------------------------------===//

// x - c = x + -c, for the constants that pass the test, with these flags.
class GCAddsTheNegation<dag test, dag flags> : GCRule<
  (match (G_SUB $out, $x, (G_CONSTANT $c)):$root, test),
  (apply (G_ADD $out, $x, (GINeg $c), flags))>, GIOnlyIfLegal;

// The sum has signed overflow just where the difference has.
def negated_constant_added
    : GCAddsTheNegation<(GINe $c, (GINeg $c)), (MIFlags $root, (not NoUWrap))>;

// That is not so for the least signed number, which is its own negation.
def own_negation_added
    : GCAddsTheNegation<(GIEq $c, (GINeg $c)), (MIFlags $root, (not NoUWrap), (not NoSWrap))>;

// -x + y = y - x
def negated_term_subtracted : GCRule<
  (match (G_ADD $out, (G_SUB 0, GIScalar:$x), $y)),
  (apply (G_SUB $out, $y, $x))>, GICommutative, GIListed;

// (x + y) - y = x
def term_taken_back : GCRule<
  (match (G_SUB $out, (G_ADD $x, $y), $again), (gc_one_value $y, $again)),
  (apply (COPY $out, $x))>, GICommutative, GIListed;

// y - (x + y) = -x
def sum_taken_from_its_term : GCRule<
  (match (G_SUB $out, $y, (G_ADD $x, $again)), (gc_one_value $y, $again)),
  (apply (G_SUB $out, 0, $x))>, GICommutative, GIListed;

def GC_MAX : GIOneOf<[G_SMAX, G_UMAX]>;
def GC_MIN_INSTEAD : GIInStep<GC_MAX, [G_SMIN, G_UMIN]>;
def GC_MIN : GIOneOf<[G_SMIN, G_UMIN]>;
def GC_MAX_INSTEAD : GIInStep<GC_MIN, [G_SMAX, G_UMAX]>;

// Negating one of x and -x gives the other, so -max(x, -x) = min(x, -x).
def negated_greater_of_both_signs : GCRule<
  (match (G_SUB $out, 0, (GC_MAX GIScalar:$x, (G_SUB 0, $x):$negated):$chosen),
         (GIHasOneUse $chosen), (GIIsLegal GC_MIN_INSTEAD, $out)),
  (apply (GC_MIN_INSTEAD $out, $x, $negated))>, GICommutative, GIListed;

// -min(x, -x) = max(x, -x), but only if both reads of x see one value.
def negated_lesser_of_both_signs : GCRule<
  (match (G_SUB $out, 0, (GC_MIN GIScalar:$x, (G_SUB 0, $x)):$chosen),
         (GIHasOneUse $chosen), (GIIsLegal GC_MAX_INSTEAD, $out)),
  (apply (G_FREEZE $once, $x), (GC_MAX_INSTEAD $out, $once, (G_SUB 0, $once)))>,
  GICommutative, GIListed;

//===- Products -------------------------------------------------------------------------------===//

// x * 2^n = x << n, for the powers that pass the test, with these flags.
// It is not GIReusing, since all_combines gives each such shift a constant of its own.
class GCScalesByShifting<dag test, dag flags> : GICombineRule<
  (defs root:$out),
  (match (G_MUL $out, $x, GISplat:$c):$root, (not GIVector:$out), (GIIsPowerOf2 $c), test),
  (apply (G_CONSTANT GITypeOf<"$c">:$n, (GILog2 $c)), (G_SHL $out, $x, $n, flags))>;

// The shift overflows just where the product does.
def scaled_by_shifting : GCScalesByShifting<(GISge $c, 0), (MIFlags $root)>;

// The sign bit is a negative factor: 1 times it fits, but 1 shifted into it overflows.
def scaled_into_sign_bit : GCScalesByShifting<(GISlt $c, 0), (MIFlags $root, (not NoSWrap))>;

// The high half of x * 2^n is the top n bits of x. For n = 0 the shift would be too far.
def high_half_by_shifting : GCRule<
  (match (G_UMULH $out, $x, GIConstants:$c), (GIIsPowerOf2 $c), (GINe $c, 1),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x)),
  (apply (G_LSHR $out, $x, (GITypeOf<"$amount"> (GISub (GIWidthOf $x), (GILog2 $c)))))>,
  GIOnlyIfLegal, GIListed;

def GC_SHIFT_OR_DIVIDE : GIOneOf<[G_SHL, G_LSHR, G_ASHR, G_SDIV, G_UDIV, G_SREM, G_UREM]>;

// Shifting or dividing 0 leaves 0.
def zero_shifted_or_divided : GCRule<
  (match (GC_SHIFT_OR_DIVIDE $out, 0:$zero, $y)),
  (apply (GIReplaceReg $out, $zero))>, GIListed;
