// Folds that LLVM 22's all_combines misses. None has C++, and each is proved. Alone, this file is a
// combiner of its own:
//
//   gicomb verify examples/library/Library.td
//   gicomb try examples/library/Library.td input.ll --llvm /usr/lib/llvm-22
//
// In a target, after LLVM's Combine.td, it adds only its rules and groups:
//
//   include "gicomb/Extensions.td"
//   include "Library.td"
//   def MyCombiner : GICombiner<"MyCombinerImpl", [all_combines, library_combines]>;
//
// No rule leaves more instructions than it found, constants and freezes apart. One that would, or
// that would trade a cheap instruction for a dearer one, if an inner instruction stayed alive, asks
// for GIHasOneUse. All have GIOnlyIfLegal, so the group can also run after the legalizer.

#ifndef GICOMB_EXTENSIONS_TD
#define LIBRARY_STANDS_ALONE
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
#endif

// The root of every rule here is $out.
class LibraryRule<dag from, dag to> : GICombineRule<(defs root:$out), from, to>, GIOnlyIfLegal;

//--------------------------------------------------------------------------------------------------
// Sums, products, and minima and maxima.
//--------------------------------------------------------------------------------------------------

// (a | b) - (a & b)  ->  a ^ b
def or_less_and : LibraryRule<
  (match (G_SUB $out, (G_OR $a, $b), (G_AND $a, $b))),
  (apply (G_XOR $out, $a, $b))>, GICommutative;

// (a | b) - (a ^ b)  ->  a & b
def or_less_xor : LibraryRule<
  (match (G_SUB $out, (G_OR $a, $b), (G_XOR $a, $b))),
  (apply (G_AND $out, $a, $b))>, GICommutative;

// (a | b) + (a & b)  ->  a + b
def or_plus_and : LibraryRule<
  (match (G_ADD $out, (G_OR $a, $b), (G_AND $a, $b))),
  (apply (G_ADD $out, $a, $b))>, GICommutative;

// (a ^ b) + (a & b)  ->  a | b
def xor_plus_and : LibraryRule<
  (match (G_ADD $out, (G_XOR $a, $b), (G_AND $a, $b))),
  (apply (G_OR $out, $a, $b))>, GICommutative;

// ~x + c  ->  (c - 1) - x
def complement_plus_constant : LibraryRule<
  (match (G_ADD $out, (G_XOR $x, -1), GIConstant:$c)),
  (apply (G_SUB $out, (GISub $c, 1), $x))>;

// ~(x + c)  ->  ~c - x
def complement_of_sum : LibraryRule<
  (match (G_XOR $out, (G_ADD $x, GIConstant:$c), -1)),
  (apply (G_SUB $out, (GINot $c), $x))>;

// ~a - ~b  ->  b - a
def difference_of_complements : LibraryRule<
  (match (G_SUB $out, (G_XOR $a, -1), (G_XOR $b, -1))),
  (apply (G_SUB $out, $b, $a))>;

// 0 - (a - b)  ->  b - a
def negated_difference : LibraryRule<
  (match (G_SUB $out, 0, (G_SUB $a, $b))),
  (apply (G_SUB $out, $b, $a))>;

// -a * -b  ->  a * b
def product_of_negations : LibraryRule<
  (match (G_MUL $out, (G_SUB 0, $a), (G_SUB 0, $b))),
  (apply (G_MUL $out, $a, $b))>;

// x * c + x  ->  x * (c + 1)
def multiple_plus_one : LibraryRule<
  (match (G_ADD $out, (G_MUL $x, GIConstant:$c):$product, $x), (GIHasOneUse $product)),
  (apply (G_MUL $out, $x, (GIAdd $c, 1)))>, GICommutative;

// (a * b) / b  ->  a, if the product does not wrap
def exact_product_divided : LibraryRule<
  (match (G_UDIV $out, (G_MUL $a, $b, (MIFlags NoUWrap)), $b)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// (a % b) % b  ->  a % b
def remainder_twice : LibraryRule<
  (match (G_UREM $out, (G_UREM $a, $b):$once, $b)),
  (apply (GIReplaceReg $out, $once))>;

// abs(-x)  ->  abs(x)
def abs_of_negation : LibraryRule<
  (match (G_ABS $out, (G_SUB 0, $x))),
  (apply (G_ABS $out, $x))>;

// abs(x)  ->  x, if x is known not to be negative
def abs_of_non_negative : LibraryRule<
  (match (G_ABS $out, $x), (GINonNegative $x)),
  (apply (GIReplaceReg $out, $x))>;

// smax(x, 0)  ->  x, if x is known not to be negative
def smax_of_non_negative : LibraryRule<
  (match (G_SMAX $out, $x, 0), (GINonNegative $x)),
  (apply (GIReplaceReg $out, $x))>;

// umin(x, m)  ->  x, if m is a mask of low bits and x is known to have no others
def umin_out_of_reach : LibraryRule<
  (match (G_UMIN $out, $x, GIConstant:$m), (GIIsLowMask $m), (GIMaskIsZero $x, (GINot $m))),
  (apply (GIReplaceReg $out, $x))>;

// umax(a, b) - b  ->  usubsat(a, b)
def umax_less_operand : LibraryRule<
  (match (G_SUB $out, (G_UMAX $a, $b):$max, $b), (GIHasOneUse $max)),
  (apply (G_USUBSAT $out, $a, $b))>, GICommutative;

// min(max(a, b), a)  ->  a, and the other way round
def absorbed_extreme : GICombinePatFrag<(outs root:$r), (ins $a),
  [(pattern (G_UMIN $r, (G_UMAX $a, $b), $a)), (pattern (G_UMAX $r, (G_UMIN $a, $b), $a)),
   (pattern (G_SMIN $r, (G_SMAX $a, $b), $a)), (pattern (G_SMAX $r, (G_SMIN $a, $b), $a))]>;
def min_absorbs_max : LibraryRule<
  (match (absorbed_extreme $out, $a)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// int(p + offset) - int(p)  ->  offset
def offset_recovered : LibraryRule<
  (match (G_SUB $out, (G_PTRTOINT (G_PTR_ADD $p, $offset)), (G_PTRTOINT $p))),
  (apply (GIReplaceReg $out, $offset))>;

def library_arithmetic : GICombineGroup<[
  or_less_and, or_less_xor, or_plus_and, xor_plus_and, complement_plus_constant, complement_of_sum,
  difference_of_complements, negated_difference, product_of_negations, multiple_plus_one,
  exact_product_divided, remainder_twice, abs_of_negation, abs_of_non_negative, min_absorbs_max,
  smax_of_non_negative, umin_out_of_reach, umax_less_operand, offset_recovered]>;

//--------------------------------------------------------------------------------------------------
// Bitwise logic, and bit counts.
//--------------------------------------------------------------------------------------------------

// (a | b) & a  ->  a
def and_absorbs_or : LibraryRule<
  (match (G_AND $out, (G_OR $a, $b), $a)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// (a & b) | a  ->  a
def or_absorbs_and : LibraryRule<
  (match (G_OR $out, (G_AND $a, $b), $a)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// ~a & a  ->  0
def and_with_complement : LibraryRule<
  (match (G_AND $out, (G_XOR $a, -1), $a)),
  (apply (G_CONSTANT $out, 0))>, GICommutative;

// ~a | a  ->  -1
def or_with_complement : LibraryRule<
  (match (G_OR $out, (G_XOR $a, -1), $a)),
  (apply (G_CONSTANT $out, -1))>, GICommutative;

// (a ^ b) ^ b  ->  a
def xor_undone : LibraryRule<
  (match (G_XOR $out, (G_XOR $a, $b), $b)),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// ~a & ~b  ->  ~(a | b)
def and_of_complements : LibraryRule<
  (match (G_AND $out, (G_XOR $a, -1):$not_a, (G_XOR $b, -1):$not_b),
         (GIHasOneUse $not_a), (GIHasOneUse $not_b)),
  (apply (G_XOR $out, (G_OR $a, $b), -1))>;

// ~a | ~b  ->  ~(a & b)
def or_of_complements : LibraryRule<
  (match (G_OR $out, (G_XOR $a, -1):$not_a, (G_XOR $b, -1):$not_b),
         (GIHasOneUse $not_a), (GIHasOneUse $not_b)),
  (apply (G_XOR $out, (G_AND $a, $b), -1))>;

// (a | b) ^ (a & b)  ->  a ^ b
def xor_of_or_and : LibraryRule<
  (match (G_XOR $out, (G_OR $a, $b), (G_AND $a, $b))),
  (apply (G_XOR $out, $a, $b))>, GICommutative;

// (a | b) ^ (a ^ b)  ->  a & b
def or_xor_xor : LibraryRule<
  (match (G_XOR $out, (G_OR $a, $b), (G_XOR $a, $b))),
  (apply (G_AND $out, $a, $b))>, GICommutative;

// (a & b) | (a ^ b)  ->  a | b
def and_or_xor : LibraryRule<
  (match (G_OR $out, (G_AND $a, $b), (G_XOR $a, $b))),
  (apply (G_OR $out, $a, $b))>, GICommutative;

// (a | b) & ~(a & b)  ->  a ^ b
def either_but_not_both : LibraryRule<
  (match (G_AND $out, (G_OR $a, $b), (G_XOR (G_AND $a, $b), -1))),
  (apply (G_XOR $out, $a, $b))>, GICommutative;

// (~a | b) & a  ->  a & b
def and_drops_complement : LibraryRule<
  (match (G_AND $out, (G_OR (G_XOR $a, -1), $b), $a)),
  (apply (G_AND $out, $a, $b))>, GICommutative;

// (~a & b) | a  ->  a | b
def or_drops_complement : LibraryRule<
  (match (G_OR $out, (G_AND (G_XOR $a, -1), $b), $a)),
  (apply (G_OR $out, $a, $b))>, GICommutative;

// (a & b) | (a & ~b)  ->  a
def both_halves : LibraryRule<
  (match (G_OR $out, (G_AND $a, $b), (G_AND $a, (G_XOR $b, -1)))),
  (apply (GIReplaceReg $out, $a))>, GICommutative;

// (x + c) & m  ->  x & m, if m is a mask of low bits that c does not have
def masked_carry_free_add : LibraryRule<
  (match (G_AND $out, (G_ADD $x, GIConstant:$c), GIConstant:$m),
         (GIIsLowMask $m), (GIEq (GIAnd $c, $m), 0)),
  (apply (G_AND $out, $x, $m))>;

// bswap(bswap(x))  ->  x, and so for bitreverse
def reordered_twice : GICombinePatFrag<(outs root:$r), (ins $x),
  !foreach(op, [G_BSWAP, G_BITREVERSE], (pattern (op $r, (op $x))))>;
def order_restored : LibraryRule<
  (match (reordered_twice $out, $x)),
  (apply (GIReplaceReg $out, $x))>;

// ctpop(bswap(x))  ->  ctpop(x), and so for bitreverse
def reordered_bits : GICombinePatFrag<(outs root:$r), (ins $x),
  !foreach(op, [G_BSWAP, G_BITREVERSE], (pattern (op $r, $x)))>;
def ctpop_ignores_order : LibraryRule<
  (match (G_CTPOP $out, (reordered_bits $x))),
  (apply (G_CTPOP $out, $x))>;

// cttz(bitreverse(x))  ->  ctlz(x)
def cttz_of_reversed : LibraryRule<
  (match (G_CTTZ $out, (G_BITREVERSE $x))),
  (apply (G_CTLZ $out, $x))>;

def library_bitwise : GICombineGroup<[
  and_absorbs_or, or_absorbs_and, and_with_complement, or_with_complement, xor_undone,
  and_of_complements, or_of_complements, xor_of_or_and, or_xor_xor, and_or_xor, either_but_not_both,
  and_drops_complement, or_drops_complement, both_halves, masked_carry_free_add, order_restored,
  ctpop_ignores_order, cttz_of_reversed]>;

//--------------------------------------------------------------------------------------------------
// Comparisons and selects. Each rule holds however wide a condition is, and whatever `true` is.
//--------------------------------------------------------------------------------------------------

// (a ^ b) == 0  ->  a == b
def xor_is_zero : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"eq">, (G_XOR $a, $b), 0)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $a, $b))>;

// (a ^ b) != 0  ->  a != b
def xor_is_not_zero : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"ne">, (G_XOR $a, $b), 0)),
  (apply (G_ICMP $out, GIIntPred<"ne">, $a, $b))>;

// x + c1 == c2  ->  x == c2 - c1
def sum_is_constant : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"eq">, (G_ADD $x, GIConstant:$c1):$sum, GIConstant:$c2),
         (GIHasOneUse $sum)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $x, (GISub $c2, $c1)))>;

// ctpop(x) == 0  ->  x == 0
def ctpop_is_zero : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"eq">, (G_CTPOP $x), 0)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $x, 0))>;

// ~a < ~b  ->  a > b, unsigned
def complements_compared : LibraryRule<
  (match (G_ICMP $out, GIIntPred<"ult">, (G_XOR $a, -1), (G_XOR $b, -1))),
  (apply (G_ICMP $out, GIIntPred<"ugt">, $a, $b))>;

// a < b | a == b  ->  a <= b, signed
def less_or_equal : LibraryRule<
  (match (G_OR $out, (G_ICMP GIIntPred<"slt">, $a, $b), (G_ICMP GIIntPred<"eq">, $a, $b))),
  (apply (G_ICMP $out, GIIntPred<"sle">, $a, $b))>, GICommutative;

// a < 0 | b < 0  ->  (a | b) < 0
def either_negative : LibraryRule<
  (match (G_OR $out, (G_ICMP GIIntPred<"slt">, GIScalar:$a, 0):$first,
                     (G_ICMP GIIntPred<"slt">, GITypeOf<"$a">:$b, 0):$second),
         (GIHasOneUse $first), (GIHasOneUse $second)),
  (apply (G_ICMP $out, GIIntPred<"slt">, (G_OR $a, $b), 0))>;

// a == b ? a : b  ->  b. Equal pointers may point into different objects, so not for them.
def select_of_equals : LibraryRule<
  (match (G_SELECT $out, (G_ICMP GIIntPred<"eq">, GIScalar:$a, $b), $a, $b)),
  (apply (GIReplaceReg $out, $b))>;

// c ? (c ? a : b) : d  ->  c ? a : d
def select_in_select : LibraryRule<
  (match (G_SELECT $out, $c, (G_SELECT $c, $a, $b), $d)),
  (apply (G_SELECT $out, $c, $a, $d))>;

// !c ? a : b  ->  c ? b : a
def select_on_complement : LibraryRule<
  (match (G_SELECT $out, (G_XOR i1:$c, -1), $a, $b)),
  (apply (G_SELECT $out, $c, $b, $a))>;

// x < 0 ? -x : x  ->  abs(x)
def select_is_abs : LibraryRule<
  (match (G_SELECT $out, (G_ICMP GIIntPred<"slt">, $x, 0):$is_negative, (G_SUB 0, $x):$minus, $x),
         (GIHasOneUse $is_negative), (GIHasOneUse $minus)),
  (apply (G_ABS $out, $x))>;

def library_comparisons : GICombineGroup<[
  xor_is_zero, xor_is_not_zero, sum_is_constant, ctpop_is_zero, complements_compared, less_or_equal,
  either_negative, select_of_equals, select_on_complement, select_in_select, select_is_abs]>;

//--------------------------------------------------------------------------------------------------
// Floating-point signs and roundings. None needs a fast-math flag.
//--------------------------------------------------------------------------------------------------

// |x| * |x|  ->  x * x. Without the freeze, two reads of an undefined x could differ in sign.
def square_of_fabs : LibraryRule<
  (match (G_FMUL $out, (G_FABS $x):$size, $size)),
  (apply (G_FMUL $out, (G_FREEZE $x):$frozen, $frozen))>;

// |copysign(x, y)|  ->  |x|
def fabs_of_copysign : LibraryRule<
  (match (G_FABS $out, (G_FCOPYSIGN $x, $y))),
  (apply (G_FABS $out, $x))>;

// -a < -b  ->  a > b
def negations_compared : LibraryRule<
  (match (G_FCMP $out, GIFloatPred<"olt">, (G_FNEG $a), (G_FNEG $b))),
  (apply (G_FCMP $out, GIFloatPred<"ogt">, $a, $b))>;

// |x| == 0.0  ->  x == 0.0
def fabs_is_zero : LibraryRule<
  (match (G_FCMP $out, GIFloatPred<"oeq">, (G_FABS $x), GIFloat<"0.0">:$zero)),
  (apply (G_FCMP $out, GIFloatPred<"oeq">, $x, $zero))>;

def library_floats : GICombineGroup<[
  square_of_fabs, fabs_of_copysign, negations_compared, fabs_is_zero]>;

//--------------------------------------------------------------------------------------------------
// Shifts and rotates. An amount may have any type of its own.
//--------------------------------------------------------------------------------------------------

// (x << n) >> n  ->  x, if no set bit was shifted out
def shl_nuw_undone : LibraryRule<
  (match (G_LSHR $out, (G_SHL $x, $n, (MIFlags NoUWrap)), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x << n) >> n  ->  x, signed, if the sign never changed
def shl_nsw_undone : LibraryRule<
  (match (G_ASHR $out, (G_SHL $x, $n, (MIFlags NoSWrap)), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x >> n) << n  ->  x, if no set bit was shifted out
def exact_lshr_undone : LibraryRule<
  (match (G_SHL $out, (G_LSHR $x, $n, (MIFlags IsExact)), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x >> c) << c  ->  x & (-1 << c), where the rule above does not do better
def low_bits_cleared : LibraryRule<
  (match (G_SHL $out, (G_LSHR $x, GIConstant:$c, (MIFlags (not IsExact))):$down, $c),
         (GIHasOneUse $down)),
  (apply (G_AND $out, $x, (GIShl -1, $c)))>;

// rotr(rotl(x, n), n)  ->  x
def rotate_undone : LibraryRule<
  (match (G_ROTR $out, (G_ROTL $x, $n), $n)),
  (apply (GIReplaceReg $out, $x))>;

// (x >>s n) >> (width - 1)  ->  x >> (width - 1)
def sign_survives_ashr : LibraryRule<
  (match (G_LSHR $out, (G_ASHR $x, GITypeOf<"$top">:$n), GIConstant:$top),
         (GIEq $top, (GISub (GIWidthOf $x), 1))),
  (apply (G_LSHR $out, $x, $top))>;

def library_shifts : GICombineGroup<[
  shl_nuw_undone, shl_nsw_undone, exact_lshr_undone, low_bits_cleared, rotate_undone,
  sign_survives_ashr]>;

def library_combines : GICombineGroup<[
  library_arithmetic, library_bitwise, library_comparisons, library_floats, library_shifts]>;

#ifdef LIBRARY_STANDS_ALONE
def LibraryCombiner : GICombiner<"LibraryCombinerImpl", [library_combines]>;
#endif
