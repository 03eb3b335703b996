// Copies, sums, differences and products of integers.

// A copy is its source, wherever their types, banks and classes agree.
def copy_is_its_source : GicombRule<
  (match (COPY $out, $x)),
  (apply (GIReplaceReg $out, $x))>;

//===- Constants ------------------------------------------------------------------------------===//

def foldable_integer_op : GIOneOf<[
  G_ADD, G_SUB, G_MUL, G_UDIV, G_SDIV, G_UREM, G_SREM, G_AND, G_OR, G_XOR,
  G_SHL, G_LSHR, G_ASHR, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_PTR_ADD]>;

// An operation on two constants is a constant.
def integer_of_two_constants : GicombRule<
  (match (foldable_integer_op $out, GISplat:$a, GISplat:$b), (not GIVector:$out)),
  (apply (GIReplaceReg $out, (GIFold (foldable_integer_op $a, $b))))>, GIListed;

// A constant, or one that a barrier hides so that it stays where it was hoisted to.
def plain_or_hoisted_constant : GICombinePatFrag<(outs root:$c), (ins), [
  (pattern (G_CONSTANT $c, $value)),
  (pattern (G_CONSTANT_FOLD_BARRIER $c, $hidden))]>;

// Holds if $left is such a constant and $right is not.
def only_left_is_constant : GICombinePatFrag<(outs), (ins $left, $right), [
  (pattern (GIAllOf (plain_or_hoisted_constant):$left, (not (plain_or_hoisted_constant):$right)))]>;

def symmetric_integer_op : GIOneOf<[
  G_ADD, G_MUL, G_AND, G_OR, G_XOR, G_SMIN, G_SMAX, G_UMIN, G_UMAX,
  G_UMULH, G_SMULH, G_UADDSAT, G_SADDSAT]>;
def symmetric_checked_op : GIOneOf<[G_UADDO, G_SADDO, G_UMULO, G_SMULO]>;
def fixed_point_product : GIOneOf<[G_SMULFIX, G_UMULFIX, G_SMULFIXSAT, G_UMULFIXSAT]>;

// c op x = x op c. The other rules then look for a constant on the right alone.
def integer_constant_goes_right : GicombRule<
  (match (symmetric_integer_op $out, $c, $x):$root, (only_left_is_constant $c, $x)),
  (apply (symmetric_integer_op $out, $x, $c, (MIFlags $root)))>, GIListed;

// Whether a sum or a product overflows does not depend on the order either.
def checked_constant_goes_right : GicombRule<
  (match (symmetric_checked_op $out, $overflow, $c, $x), (only_left_is_constant $c, $x)),
  (apply (symmetric_checked_op $out, $overflow, $x, $c))>, GIListed;

// Both factors of a fixed-point product have the same scale, so they can change places.
def fixed_point_constant_goes_right : GicombRule<
  (match (fixed_point_product $out, $c, $x, $scale), (only_left_is_constant $c, $x)),
  (apply (fixed_point_product $out, $x, $c, $scale))>, GIListed;

//===- Two constants in a chain of sums and differences ---------------------------------------===//

// (x + a) - b = x + (a - b)
def raised_then_lowered : GicombRule<
  (match (G_SUB $out, (G_ADD $x, (G_CONSTANT $a)):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_ADD $out, $x, (GISub $a, $b)))>;

// b - (x + a) = (b - a) - x
def raised_then_taken_away : GicombRule<
  (match (G_SUB $out, (G_CONSTANT $b), (G_ADD $x, (G_CONSTANT $a)):$inner), (GIHasOneUse $inner)),
  (apply (G_SUB $out, (GISub $b, $a), $x))>;

// (x - a) - b = x - (a + b)
def lowered_twice : GicombRule<
  (match (G_SUB $out, (G_SUB $x, (G_CONSTANT $a)):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_SUB $out, $x, (GIAdd $a, $b)))>;

// (a - x) - b = (a - b) - x
def taken_away_then_lowered : GicombRule<
  (match (G_SUB $out, (G_SUB (G_CONSTANT $a), $x):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_SUB $out, (GISub $a, $b), $x))>;

// (x - a) + b = x + (b - a)
def lowered_then_raised : GicombRule<
  (match (G_ADD $out, (G_SUB $x, (G_CONSTANT $a)):$inner, (G_CONSTANT $b)), (GIHasOneUse $inner)),
  (apply (G_ADD $out, $x, (GISub $b, $a)))>;

// (x + a) + b = x + (a + b). Where b is 0, the inner sum is the better result: it has its flags.
def raised_twice : GicombRule<
  (match (G_ADD $out, (G_ADD $x, GISplat:$a), GISplat:$b), (GINe $b, 0), (not GISplat:$x)),
  (apply (G_ADD $out, $x, (GIAdd $a, $b)))>;

// (x + a) + y or y + (x + a). GICommutative would also turn the inner sum round.
def sum_with_offset_term : GICombinePatFrag<(outs root:$sum, $inner), (ins $x, $a, $y), [
  (pattern (G_ADD $inner, $x, GISplat:$a), (G_ADD $sum, $inner, $y)),
  (pattern (G_ADD $inner, $x, GISplat:$a), (G_ADD $sum, $y, $inner))]>;

// (x + a) + y = (x + y) + a, so that the constant can meet another one further out.
def offset_moves_outward : GicombRule<
  (match (sum_with_offset_term $out, $inner, $x, $a, $y),
         (not GISplat:$x), (not GISplat:$y), (GIMayReassociate $inner, $y)),
  (apply (G_ADD $out, (G_ADD $x, $y), $a))>;

//===- Differences ----------------------------------------------------------------------------===//

// x - c = x + -c, for the constants that pass the test, with these flags.
class AddsTheNegation<dag test, dag flags> : GicombRule<
  (match (G_SUB $out, $x, (G_CONSTANT $c)):$root, test),
  (apply (G_ADD $out, $x, (GINeg $c), flags))>, GIOnlyIfLegal;

// The sum has signed overflow just where the difference has.
def negated_constant_added
    : AddsTheNegation<(GINe $c, (GINeg $c)), (MIFlags $root, (not NoUWrap))>;

// That is not so for the least signed number, which is its own negation.
def own_negation_added
    : AddsTheNegation<(GIEq $c, (GINeg $c)), (MIFlags $root, (not NoUWrap), (not NoSWrap))>;

// -x + y = y - x
def negated_term_subtracted : GicombRule<
  (match (G_ADD $out, (G_SUB 0, GIScalar:$x), $y)),
  (apply (G_SUB $out, $y, $x))>, GICommutative, GIListed;

// Holds if $a and $b are one register, or are equal constants.
def one_value : GICombinePatFrag<(outs), (ins $a, $b), [
  (pattern (GIAnyOf (GISame $a, $b), (GIAllOf GISplat:$a, GISplat:$b, (GIEq $a, $b))))]>;

// (x + y) - y = x
def term_taken_back : GicombRule<
  (match (G_SUB $out, (G_ADD $x, $y), $again), (one_value $y, $again)),
  (apply (COPY $out, $x))>, GICommutative, GIListed;

// y - (x + y) = -x
def sum_taken_from_its_term : GicombRule<
  (match (G_SUB $out, $y, (G_ADD $x, $again)), (one_value $y, $again)),
  (apply (G_SUB $out, 0, $x))>, GICommutative, GIListed;

def greater_op : GIOneOf<[G_SMAX, G_UMAX]>;
def lesser_instead : GIInStep<greater_op, [G_SMIN, G_UMIN]>;
def lesser_op : GIOneOf<[G_SMIN, G_UMIN]>;
def greater_instead : GIInStep<lesser_op, [G_SMAX, G_UMAX]>;

// Negating one of x and -x gives the other, so -max(x, -x) = min(x, -x).
def negated_greater_of_both_signs : GicombRule<
  (match (G_SUB $out, 0, (greater_op GIScalar:$x, (G_SUB 0, $x):$negated):$chosen),
         (GIHasOneUse $chosen), (GIIsLegal lesser_instead, $out)),
  (apply (lesser_instead $out, $x, $negated))>, GICommutative, GIListed;

// -min(x, -x) = max(x, -x), but only if both reads of x see one value.
def negated_lesser_of_both_signs : GicombRule<
  (match (G_SUB $out, 0, (lesser_op GIScalar:$x, (G_SUB 0, $x)):$chosen),
         (GIHasOneUse $chosen), (GIIsLegal greater_instead, $out)),
  (apply (G_FREEZE $once, $x), (greater_instead $out, $once, (G_SUB 0, $once)))>,
  GICommutative, GIListed;

//===- Products -------------------------------------------------------------------------------===//

// x * 2^n = x << n, for the powers that pass the test, with these flags.
// It is not GIReusing, since all_combines gives each such shift a constant of its own.
class ScalesByShifting<dag test, dag flags> : GICombineRule<
  (defs root:$out),
  (match (G_MUL $out, $x, GISplat:$c):$root, (not GIVector:$out), (GIIsPowerOf2 $c), test),
  (apply (G_CONSTANT GITypeOf<"$c">:$n, (GILog2 $c)), (G_SHL $out, $x, $n, flags))>;

// The shift overflows just where the product does.
def scaled_by_shifting : ScalesByShifting<(GISge $c, 0), (MIFlags $root)>;

// The sign bit is a negative factor: 1 times it fits, but 1 shifted into it overflows.
def scaled_into_sign_bit : ScalesByShifting<(GISlt $c, 0), (MIFlags $root, (not NoSWrap))>;

// The high half of x * 2^n is the top n bits of x. For n = 0 the shift would be too far.
def high_half_by_shifting : GicombRule<
  (match (G_UMULH $out, $x, GIConstants:$c), (GIIsPowerOf2 $c), (GINe $c, 1),
         (GILet $amount, (GIShiftType $x)), (GIHoldsWidthOf $amount, $x)),
  (apply (G_LSHR $out, $x, (GITypeOf<"$amount"> (GISub (GIWidthOf $x), (GILog2 $c)))))>,
  GIOnlyIfLegal, GIListed;

def zero_keeping_op : GIOneOf<[G_SHL, G_LSHR, G_ASHR, G_SDIV, G_UDIV, G_SREM, G_UREM]>;

// Shifting or dividing 0 leaves 0.
def zero_shifted_or_divided : GicombRule<
  (match (zero_keeping_op $out, 0:$zero, $y)),
  (apply (GIReplaceReg $out, $zero))>, GIListed;
