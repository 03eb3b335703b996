// Constants, conditions, C++, and what has no model.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved
def constants_folded : GICombineRule<(defs root:$d),
  (match (G_SUB $d, (G_ADD $x, GIConstant:$c1), GIConstant:$c2)),
  (apply (G_ADD $d, $x, (GISub $c1, $c2)))>;

// expect: refuted value
def constants_swapped : GICombineRule<(defs root:$d),
  (match (G_SUB $d, (G_ADD $x, GIConstant:$c1), GIConstant:$c2)),
  (apply (G_ADD $d, $x, (GISub $c2, $c1)))>;

// expect: proved at s128
def remainder_masks : GICombineRule<(defs root:$d),
  (match (G_UREM $d, $x, GIConstant:$c), (GIIsPowerOf2 $c)),
  (apply (G_AND $d, $x, (GISub $c, 1)))>;

// expect: refuted value at s8
def signed_division_shifts : GICombineRule<(defs root:$d),
  (match (G_SDIV $d, $x, GIConstant:$c), (GIIsPowerOf2 $c)),
  (apply (G_ASHR $d, $x, (GILog2 $c)))>;

// expect: proved at s128
def negated_power : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $x, GIConstant:$c), (GIIsPowerOf2 (GINeg $c))),
  (apply (G_SUB $d, 0, (G_SHL $x, (GICttz $c))))>;

// expect: refuted value
def any_remainder_masks : GICombineRule<(defs root:$d),
  (match (G_UREM $d, $x, GIConstant:$c)),
  (apply (G_AND $d, $x, (GISub $c, 1)))>;

// expect: proved
def constant_extended : GICombineRule<(defs root:$d),
  (match (G_SEXT $d, GIConstant:$c)),
  (apply (G_CONSTANT $d, (GISExt $c)))>;

// expect: proved at s32
def counted_at_its_own_width : GICombineRule<(defs root:$d),
  (match (G_CTLZ i32:$d, i64:$c), (G_CONSTANT $c, $n)),
  (apply (G_CONSTANT $d, (GICtlz $c)))>;

// expect: refuted value at s32
def not_counted_at_the_width_of_its_place : GICombineRule<(defs root:$d),
  (match (G_CTPOP i32:$d, (i32 (G_TRUNC i64:$c))), (G_CONSTANT $c, $n)),
  (apply (G_CONSTANT $d, (GICtpop $c)))>;

// expect: proved at s64
def logarithm_of_zero_stays_all_ones : GICombineRule<(defs root:$d),
  (match (G_SUB i64:$d, 7, (G_CTLZ i8:$c)), (G_CONSTANT $c, $n)),
  (apply (G_CONSTANT $d, (GILog2 $c)))>;

// expect: proved at s16
def literal_keeps_its_value : GICombineRule<(defs root:$d),
  (match (G_ICMP i16:$d, GIIntPred<"eq">, GIScalar:$c, 0), (G_CONSTANT $c, $n), (GIUge $c, 256)),
  (apply (G_CONSTANT $d, 0))>;

// expect: proved
def immediate_read : GICombineRule<(defs root:$d),
  (match (G_CONSTANT $k, $n), (G_SUB $d, $x, $k)),
  (apply (G_ADD $d, $x, (GINeg $n)))>;

// expect: proved
def known_zeros : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, GIConstant:$m), (GIMaskIsZero $x, (GINot $m))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def wrong_known_zeros : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, GIConstant:$m), (GIMaskIsZero $x, $m)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def known_sign : GICombineRule<(defs root:$d),
  (match (G_SEXT $d, $x), (GINonNegative $x)),
  (apply (G_ZEXT $d, $x, (MIFlags NonNeg)))>;

// expect: refuted value
def nothing_is_known_of_poison : GICombineRule<(defs root:$d),
  (match (G_ZEXT i16:$d, (G_FREEZE i8:$x):$f), (GINonNegative $x)),
  (apply (G_SEXT $d, $f))>;

// expect: vacuous conditions
def contradiction : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstant:$c), (GIUlt $c, 0)),
  (apply (GIReplaceReg $d, $x))>;

// expect: vacuous one use
def used_twice : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $x), (GIHasOneUse $x)),
  (apply (GIReplaceReg $d, $x))>;

// expect: vacuous looks through
def hint_never_found : GICombineRule<(defs root:$d),
  (match (G_AND $d, (G_ASSERT_ZEXT $x, 1), 1)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def code_only_narrows : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $x), [{ return ${x}.isReg(); }]),
  (apply (GIReplaceReg $d, $x))>;

// expect: guarded value
def code_may_exclude : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $y), [{ return ${y}.isReg(); }]),
  (apply (GIReplaceReg $d, $x))>;

// expect: unsupported apply is C++
def apply_code : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $x):$mi),
  (apply [{ ${mi}->eraseFromParent(); }])>;

// expect: unsupported G_ATOMICRMW_XCHG has no model
def exchanges : GICombineRule<(defs root:$d),
  (match (G_ATOMICRMW_XCHG $d, (G_PTR_ADD $p, 0), $x)),
  (apply (G_ATOMICRMW_XCHG $d, $p, $x))>;

// expect: proved
def beside_a_load : GICombineRule<(defs root:$d),
  (match (G_OR $d, (G_LOAD $p):$x, $x)),
  (apply (GIReplaceReg $d, $x))>;

// expect: unsupported G_VAARG has no model
def depends_on_an_argument : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG i32:$d, (G_VAARG $p, $alignment):$x, 16)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def legality_excuses_nothing : GICombineRule<(defs root:$d),
  (match (G_OR $d, $a, $b)),
  (apply (G_AND $d, $a, $b))>, GIOnlyIfLegal;

// expect: proved
def every_order : GICombineRule<(defs root:$d),
  (match (G_AND $d, (G_OR $a, $b), $a)),
  (apply (GIReplaceReg $d, $a))>, GICommutative;

// expect: proved at s128
def exact_division_shifts : GICombineRule<(defs root:$d),
  (match (G_SDIV $d, $x, GIConstant:$c, (MIFlags IsExact)), (GIIsPowerOf2 $c), (GISgt $c, 0)),
  (apply (G_ASHR $d, $x, (GILog2 $c)))>;

// expect: refuted value
def signed_remainder_masks : GICombineRule<(defs root:$d),
  (match (G_SREM $d, $x, GIConstant:$c), (GIIsPowerOf2 $c)),
  (apply (G_AND $d, $x, (GISub $c, 1)))>;

// expect: proved at s128
def two_shifts : GICombineRule<(defs root:$d),
  (match (G_SHL $d, (G_SHL $x, GITypeOf<"$x">:$a), GITypeOf<"$x">:$b),
         (G_CONSTANT $a, $m), (G_CONSTANT $b, $n), (GIUlt (GIAdd $m, $n), (GIWidthOf $x))),
  (apply (G_SHL $d, $x, (GITypeOf<"$x"> (GIAdd $m, $n))))>;

// expect: refuted value
def two_shifts_whose_sum_wraps : GICombineRule<(defs root:$d),
  (match (G_SHL $d, (G_SHL $x, GIConstant:$a), GIConstant:$b),
         (GIUlt (GIAdd $a, $b), (GIWidthOf $x))),
  (apply (G_SHL $d, $x, (GIAdd $a, $b)))>;
