// Rules that make real C and C++ smaller on AArch64 and 64-bit RISC-V. None has C++, and each is
// proved. docs/library.md gives their measured effect. Alone, this file has a combiner for each
// target and stage:
//
//   gicomb verify examples/library/Size.td
//   gicomb measure examples/library/Size.td src/ --llvm /usr/lib/llvm-22 \
//     --triple riscv64-linux-gnu --combiner RISCVSizeAfter --at after-legalizer
//
// Included after LLVM's Combine.td and gicomb's Extensions.td, it adds only its rules and groups.
//
// Most of these rules do not simplify. They pick the spelling of a value that the legalizer and the
// instruction selector handle best, which may not be LLVM's canonical one. So they belong in a pass
// that runs after the target's own combiner, as a plugin's does.

#ifndef GICOMB_EXTENSIONS_TD
#define SIZE_STANDS_ALONE
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
#endif

// The root of every rule here is $out.
class SizeRule<dag from, dag to> : GICombineRule<(defs root:$out), from, to>, GIOnlyIfLegal;

//--------------------------------------------------------------------------------------------------
// Before the legalizer, on both targets.
//--------------------------------------------------------------------------------------------------

// c != true  ->  c == false. A branch can test for 0 by itself, but not for 1.
def differs_from_true : SizeRule<
  (match (G_ICMP $out, GIIntPred<"ne">, i1:$c, -1)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $c, 0))>;

// c == true  ->  c
def equals_true : SizeRule<
  (match (G_ICMP i1:$out, GIIntPred<"eq">, i1:$c, -1)),
  (apply (GIReplaceReg $out, $c))>;

// x < 2^n  ->  (x >> n) == 0, and so for >=. From n = 24, neither target has such an immediate.
class PowerOfTwoBound<string order, string test> : SizeRule<
  (match (G_ICMP i1:$out, GIIntPred<order>, GIScalar:$x, GIConstant:$bound),
         (GIIsPowerOf2 $bound), (GIUge (GICttz $bound), 24)),
  (apply (G_ICMP $out, GIIntPred<test>, (G_LSHR $x, (GICttz $bound)), 0))>;
def below_large_power : PowerOfTwoBound<"ult", "eq">;
def reaches_large_power : PowerOfTwoBound<"uge", "ne">;

def size_before_legalizer : GICombineGroup<[
  differs_from_true, equals_true, below_large_power, reaches_large_power]>;

//--------------------------------------------------------------------------------------------------
// Before the legalizer, on one target.
//--------------------------------------------------------------------------------------------------

// sext(c) + k  ->  c ? k - 1 : k. AArch64 has a conditional increment.
def constant_less_condition : SizeRule<
  (match (G_ADD $out, (G_SEXT i1:$c):$minus, GIConstant:$k), (GIHasOneUse $minus)),
  (apply (G_SELECT $out, $c, (GISub $k, 1), $k))>;

// (x & (1 << n)) == 0  ->  ((x >> n) & 1) == 0, and so for !=. AArch64 can branch on one bit.
class VariableBitTest<string test> : SizeRule<
  (match (G_ICMP i1:$out, GIIntPred<test>, (G_AND (G_SHL 1, $n):$bit, $x):$masked, 0),
         (GIHasOneUse $bit), (GIHasOneUse $masked)),
  (apply (G_ICMP $out, GIIntPred<test>, (G_AND (G_LSHR $x, $n), 1), 0))>, GICommutative;
def variable_bit_is_clear : VariableBitTest<"eq">;
def variable_bit_is_set : VariableBitTest<"ne">;

def aarch64_size_before_legalizer : GICombineGroup<[
  size_before_legalizer, constant_less_condition, variable_bit_is_clear, variable_bit_is_set]>;

// !c  ->  c == false. A branch on that needs no `xori`.
def not_as_zero_test : SizeRule<
  (match (G_XOR i1:$out, $c, -1)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $c, 0))>;

// (a != b) == false  ->  a == b
def inequality_is_false : SizeRule<
  (match (G_ICMP i1:$out, GIIntPred<"eq">, (i1 (G_ICMP GIIntPred<"ne">, $a, $b)), 0)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $a, $b))>;

// trunc(x) to one bit  ->  x != 0, if x is 0 or 1. This is how clang reads a `bool`.
def bool_needs_no_mask : SizeRule<
  (match (G_TRUNC i1:$out, $x, (MIFlags NoUWrap))),
  (apply (G_ICMP $out, GIIntPred<"ne">, $x, 0))>;

// x <= -1  ->  x < 0, signed. RISC-V has a register for 0.
def at_most_minus_one : SizeRule<
  (match (G_ICMP i1:$out, GIIntPred<"sle">, $x, -1)),
  (apply (G_ICMP $out, GIIntPred<"slt">, $x, 0))>;

// unordered or a >= b  ->  (a < b) == false, and so for the others. RISC-V has only the ordered
// comparisons, and the branch can then do the negation.
class UnorderedTest<string unordered, string opposite> : SizeRule<
  (match (G_FCMP i1:$out, GIFloatPred<unordered>, $a, $b)),
  (apply (G_ICMP $out, GIIntPred<"eq">, (i1 (G_FCMP GIFloatPred<opposite>, $a, $b)), 0))>;
def float_not_equal : UnorderedTest<"une", "oeq">;
def float_not_less : UnorderedTest<"uge", "olt">;
def float_not_greater : UnorderedTest<"ule", "ogt">;
def float_not_at_most : UnorderedTest<"ugt", "ole">;
def float_not_at_least : UnorderedTest<"ult", "oge">;

// zext(x)  ->  sext(x), if x is known not to be negative. RISC-V keeps words sign-extended.
def non_negative_word : SizeRule<
  (match (G_ZEXT i64:$out, i32:$x), (GINonNegative $x)),
  (apply (G_SEXT $out, $x))>;

// x >> c in 32 bits  ->  (x & 0xffffffff) >> c in 64, which is selected as one `srliw`.
def word_shift_by_mask : SizeRule<
  (match (G_LSHR i32:$out, $x, GIConstant:$c)),
  (apply (G_TRUNC $out, (G_LSHR (G_AND (i64 (G_ANYEXT $x)), 0xffffffff), $c)))>;

def riscv_size_before_legalizer : GICombineGroup<[
  size_before_legalizer, not_as_zero_test, inequality_is_false, bool_needs_no_mask,
  at_most_minus_one, float_not_equal, float_not_less, float_not_greater, float_not_at_most,
  float_not_at_least, non_negative_word, word_shift_by_mask]>;

//--------------------------------------------------------------------------------------------------
// After the legalizer, on both targets.
//--------------------------------------------------------------------------------------------------

// p + (-x << n)  ->  p - (x << n). MIR cannot subtract from a pointer, so this uses an integer.
def backward_index : SizeRule<
  (match (G_PTR_ADD $out, GIPointerType<0, 64>:$p, (G_SHL (G_SUB 0, i64:$x):$minus, $n):$offset),
         (GIHasOneUse $minus), (GIHasOneUse $offset)),
  (apply (G_INTTOPTR $out, (G_SUB (i64 (G_PTRTOINT $p)), (G_SHL $x, $n))))>;

def size_after_legalizer : GICombineGroup<[backward_index]>;

//--------------------------------------------------------------------------------------------------
// After the legalizer, on one target.
//--------------------------------------------------------------------------------------------------

// anyext(x & a) & b  ->  zext(x & a), if b has all the bits of a. On AArch64, that zext is free.
def masked_before_widening : SizeRule<
  (match (G_AND GIScalar:$out, (G_ANYEXT (G_AND $x, GIConstant:$a):$narrow), GIConstant:$b),
         (GIEq (GIAnd $a, (GINot $b)), 0)),
  (apply (G_ZEXT $out, $narrow))>;

def aarch64_size_after_legalizer : GICombineGroup<[size_after_legalizer, masked_before_widening]>;

// p + -x  ->  p - x. AArch64's selector does this itself.
def backward_offset : SizeRule<
  (match (G_PTR_ADD $out, GIPointerType<0, 64>:$p, (G_SUB 0, i64:$x):$minus), (GIHasOneUse $minus)),
  (apply (G_INTTOPTR $out, (G_SUB (i64 (G_PTRTOINT $p)), $x)))>;

// RISC-V's legalizer clears the high bits of a narrow value before it shifts it right. These rules
// drop that step where nothing reads the bits that it cleared.

// ((x & a) >> c) & b  ->  (x >> c) & b, if a >> c has all the bits of b
def field_needs_one_mask : SizeRule<
  (match (G_AND $out, (G_LSHR (G_AND i64:$x, GIConstant:$a), GIConstant:$c):$shifted,
                      GIConstant:$b),
         (GIHasOneUse $shifted), (GIEq (GIAnd $b, (GINot (GILShr $a, $c))), 0)),
  (apply (G_AND $out, (G_LSHR $x, $c), $b))>;

// trunc((x & a) >> c)  ->  trunc(x >> c), if a >> c has all the bits that are kept
def truncated_field_needs_no_mask : SizeRule<
  (match (G_TRUNC $out, (G_LSHR (G_AND i64:$x, GIConstant:$a), GIConstant:$c):$shifted),
         (GIHasOneUse $shifted), (GIUge (GICttz (GINot (GILShr $a, $c))), (GIWidthOf $out))),
  (apply (G_TRUNC $out, (G_LSHR $x, $c)))>;

def riscv_size_after_legalizer : GICombineGroup<[
  size_after_legalizer, backward_offset, field_needs_one_mask, truncated_field_needs_no_mask]>;

#ifdef SIZE_STANDS_ALONE
def AArch64SizeBefore : GICombiner<"AArch64SizeBeforeImpl", [aarch64_size_before_legalizer]>;
def AArch64SizeAfter : GICombiner<"AArch64SizeAfterImpl", [aarch64_size_after_legalizer]>;
def RISCVSizeBefore : GICombiner<"RISCVSizeBeforeImpl", [riscv_size_before_legalizer]>;
def RISCVSizeAfter : GICombiner<"RISCVSizeAfterImpl", [riscv_size_after_legalizer]>;
#endif
