include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: refuted value
def wrong_where_a_hook_holds : GICombineRule<(defs root:$d),
  (match (G_ZEXT i64:$d, i32:$x), (GIZExtIsFree $x, $d)),
  (apply (G_SEXT $d, $x))>;

// expect: refuted value
def wrong_where_a_hook_fails : GICombineRule<(defs root:$d),
  (match (G_ZEXT i64:$d, i32:$x), (GIAnyOf (GINonNegative $x), (not (GISExtIsCheaper $x, $d)))),
  (apply (G_SEXT $d, $x))>;

// The operands have one type, so the target gives one answer.
// expect: proved
def one_answer_to_one_question : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $y), (GIIsLegal G_ADD, $x), (GIAnyOf 0:$y, (not (GIIsLegal G_ADD, $y)))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def another_opcode_is_another_question : GICombineRule<(defs root:$d),
  (match (G_OR i32:$d, $x, $y), (GIIsLegal G_ADD, $x),
         (GIAnyOf 0:$y, (not (GIIsLegal G_UMIN, $y)))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def another_type_is_another_question : GICombineRule<(defs root:$d),
  (match (G_SHL i32:$d, $x, $n), (GIIsLegal G_ADD, $x), (GIAnyOf 0:$n, (not (GIIsLegal G_ADD, $n)))),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def first_lane_is_lowest : GICombineRule<(defs root:$d),
  (match (G_TRUNC i32:$d, (G_BITCAST (G_BUILD_VECTOR i32:$a, $b))), (GIIsLittleEndian)),
  (apply (GIReplaceReg $d, $a))>;

// expect: proved
def last_lane_is_lowest : GICombineRule<(defs root:$d),
  (match (G_TRUNC i32:$d, (G_BITCAST (G_BUILD_VECTOR i32:$a, $b))), (not (GIIsLittleEndian))),
  (apply (GIReplaceReg $d, $b))>;

// expect: refuted value
def first_lane_is_not_lowest : GICombineRule<(defs root:$d),
  (match (G_TRUNC i32:$d, (G_BITCAST (G_BUILD_VECTOR i32:$a, $b))), (not (GIIsLittleEndian))),
  (apply (GIReplaceReg $d, $a))>;

// expect: proved at s8 <2 x s8>
def true_of_the_target : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, GIIntPred<"uge">, $x, 0)),
  (apply (GIReplaceReg $d, GITrue))>;

// expect: refuted value at s8
def true_of_float_comparisons : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, GIIntPred<"uge">, $x, 0)),
  (apply (GIReplaceReg $d, GIFloatTrue))>;

// expect: proved
def true_is_one_in_a_scalar : GICombineRule<(defs root:$d),
  (match (G_ICMP GIScalar:$d, GIIntPred<"uge">, $x, 0), (GIEq GITrue, 1)),
  (apply (GIReplaceReg $d, 1))>;

// expect: refuted value at <2 x s8>
def true_may_differ_in_a_vector : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, GIIntPred<"uge">, $x, 0), (GIEq GITrue, 1)),
  (apply (GIReplaceReg $d, 1))>;

// expect: proved at s8 <2 x s8>
def amount_of_the_targets_type : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $x, GIConstants:$c), (GIIsPowerOf2 $c),
         (GILet $t, (GIShiftType $x)), (GIHoldsWidthOf $t, $x)),
  (apply (G_SHL $d, $x, (GITypeOf<"$t"> (GILog2 $c))))>;

// expect: refuted value
def amount_may_not_fit_the_targets_type : GICombineRule<(defs root:$d),
  (match (G_MUL i8:$d, $x, GISplat:$c), (GIIsPowerOf2 $c), (GILet $t, (GIShiftType $x))),
  (apply (G_SHL $d, $x, (GITypeOf<"$t"> (GILog2 $c))))>;

// expect: proved
def index_of_the_targets_type : GICombineRule<(defs root:$d),
  (match (G_VECREDUCE_OR i8:$d, (G_BUILD_VECTOR i8:$x, $x):$v), (GILet $t, (GIIndexType))),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, (GITypeOf<"$t"> 1)))>;

// expect: proved at s8
def mask_as_two_casts : GICombineRule<(defs root:$d),
  (match (G_AND GIScalar:$d, $x, GISplat:$m), (GIIsLowMask $m), (not (GIIsAllOnes $m)),
         (GILet $t, (GIWithWidth $x, (GICtpop $m)))),
  (apply (G_TRUNC GITypeOf<"$t">:$low, $x), (G_ZEXT $d, $low))>;

// expect: refuted invalid-mir
def full_mask_as_two_casts : GICombineRule<(defs root:$d),
  (match (G_AND i8:$d, $x, GISplat:$m), (GIIsLowMask $m),
         (GILet $t, (GIWithWidth $x, (GICtpop $m)))),
  (apply (G_TRUNC GITypeOf<"$t">:$low, $x), (G_ZEXT $d, $low))>;

// No listed type has 21 bits.
// expect: refuted value
def one_mask_gets_the_wrong_width : GICombineRule<(defs root:$d),
  (match (G_AND i32:$d, $x, GISplat:$m), (GIIsLowMask $m), (not (GIIsAllOnes $m)),
         (GILet $t, (GIWithWidth $x, (GIIf (GIEq (GICtpop $m), 20), 21, (GICtpop $m))))),
  (apply (G_TRUNC GITypeOf<"$t">:$low, $x), (G_ZEXT $d, $low))>;

// expect: proved at s128
def sum_in_twice_the_width : GICombineRule<(defs root:$d),
  (match (G_UAVGFLOOR GIScalar:$d, $a, $b), (GILet $t, (GIWithWidth $d, (GIMul (GIWidthOf $d), 2)))),
  (apply (G_ZEXT GITypeOf<"$t">:$x, $a), (G_ZEXT GITypeOf<"$t">:$y, $b),
         (G_TRUNC $d, (G_LSHR (G_ADD $x, $y), (GITypeOf<"$t"> 1))))>;

// expect: refuted value
def sum_in_a_fixed_width : GICombineRule<(defs root:$d),
  (match (G_ADD GIScalar:$d, $a, $b), (GIUgt (GIWidthOf $d), 32), (GILet $t, (GIWithWidth $d, 32))),
  (apply (G_TRUNC GITypeOf<"$t">:$x, $a), (G_TRUNC GITypeOf<"$t">:$y, $b),
         (G_ZEXT $d, (G_ADD $x, $y)))>;
