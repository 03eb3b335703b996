include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s8 <4 x s8>
def each_lane_is_a_power : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $x, GIConstants:$c), (GIIsPowerOf2 $c)),
  (apply (G_SHL $d, $x, (GILog2 $c)))>;

// This is right for scalars, so the proof for one lane must not stand for all.
// expect: refuted value at <2 x s1>
def some_lane_is_zero : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, GIConstants:$c), (GIAny (GIEq $c, 0))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value at <4 x s1>
def two_lanes_are_accounted_for : GICombineRule<(defs root:$d),
  (match (G_OR $d, (G_AND GIConstants:$a, GIConstants:$b), $x),
         (GIAny (GIUgt $a, $b)), (GIAny (GIUgt $b, $a)), (GIEq (GIWidthOf $d), 1)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value at <2 x s1>
def constants_that_are_no_splat : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, GIConstants:$c), (not GISplat:$c)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def lanes_count_upward : GICombineRule<(defs root:$d),
  (match (G_AND v4i8:$d, GIConstants:$c, 1), (GIEq $c, (GIIndex))),
  (apply (GIReplaceReg $d, (GIAnd (GIIndex), 1)))>;

// expect: refuted value at <4 x s8>
def lanes_count_past_one : GICombineRule<(defs root:$d),
  (match (G_AND $d, GIConstants:$c, 1), (GIEq $c, (GIIndex)), (GIEq (GIWidthOf $d), 8)),
  (apply (GIReplaceReg $d, (GIIndex)))>;

// expect: proved
def chosen_in_each_lane : GICombineRule<(defs root:$d),
  (match (G_ABS v2i8:$d, GIConstants:$c)),
  (apply (GIReplaceReg $d, (GIIf (GISlt $c, 0), (GINeg $c), $c)))>;

// expect: refuted value
def chosen_wrongly_in_some_lane : GICombineRule<(defs root:$d),
  (match (G_ABS v2i8:$d, GIConstants:$c)),
  (apply (GIReplaceReg $d, (GIIf (GISlt $c, -1), (GINeg $c), $c)))>;

// expect: proved
def sources_exchanged : GICombineRule<(defs root:$d),
  (match (G_SHUFFLE_VECTOR v4i8:$d, v2i8:$a, $b, $mask)),
  (apply (G_SHUFFLE_VECTOR $d, $b, $a, (GIXor $mask, 2)))>;

// expect: refuted poison
def sources_exchanged_one_way : GICombineRule<(defs root:$d),
  (match (G_SHUFFLE_VECTOR v4i8:$d, v2i8:$a, $b, $mask)),
  (apply (G_SHUFFLE_VECTOR $d, $b, $a, (GIAdd $mask, 2)))>;

// expect: proved
def identity_shuffle : GICombineRule<(defs root:$d),
  (match (G_SHUFFLE_VECTOR v4i8:$d, $a, $b, $mask), (GIAnyOf (GIEq $mask, (GIIndex)), (GIEq $mask, -1))),
  (apply (GIReplaceReg $d, $a))>;

// expect: refuted value
def first_entry_says_nothing_of_the_rest : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT i8:$d, (G_SHUFFLE_VECTOR v2i8:$a, $b, $mask), GISplat:$i),
         (GIEq (GIElement $mask, 0), $i)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $a, $i))>;

// expect: proved
def entry_stays_in_place : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT i8:$d, (G_SHUFFLE_VECTOR v2i8:$a, $b, $mask), GISplat:$i),
         (GIEq (GIElement $mask, $i), $i), (GIUlt $i, (GILanesOf $a))),
  (apply (G_EXTRACT_VECTOR_ELT $d, $a, $i))>;

// expect: proved
def operand_of_a_pack : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT i8:$d, (G_BUILD_VECTOR GIVariadic<>:$xs), GISplat:$i)),
  (apply (COPY $d, (GIElement $xs, $i)))>;

// Only a pack of more than 16 operands shows that the mask is too short.
// expect: refuted value
def operand_of_a_long_pack : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT i8:$d, (G_BUILD_VECTOR GIVariadic<>:$xs), GISplat:$i)),
  (apply (COPY $d, (GIElement $xs, (GIAnd $i, 15))))>;

// expect: proved
def each_operand_is_undefined : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR v4i8:$d, GIVariadic<>:$xs), (GIEach (G_IMPLICIT_DEF):$xs)),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: refuted value
def some_operand_is_zero : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR v4i8:$d, GIVariadic<>:$xs), (GIAny 0:$xs)),
  (apply (GIReplaceReg $d, 0))>;

// expect: proved
def each_operand_extended : GICombineRule<(defs root:$d),
  (match (G_ZEXT v4i16:$d, (G_BUILD_VECTOR GIVariadic<>:$xs))),
  (apply (GIEach (G_ZEXT $wide, $xs)), (G_BUILD_VECTOR $d, $wide))>;

// expect: refuted value
def each_operand_extended_by_sign : GICombineRule<(defs root:$d),
  (match (G_ZEXT v4i16:$d, (G_BUILD_VECTOR GIVariadic<>:$xs))),
  (apply (GIEach (G_SEXT $wide, $xs)), (G_BUILD_VECTOR $d, $wide))>;

// The rule does not fire where the divisor is 0.
// expect: proved at s8 <2 x s8>
def quotients_folded : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, i1:$c, $x, (G_ADD (G_UDIV GIConstants:$a, GIConstants:$b), 0))),
  (apply (G_SELECT $d, $c, $x, (GIFold (G_UDIV $a, $b))))>;

// The shift is in the arm that is not taken, and is not folded where it would give poison.
// expect: proved
def poison_is_not_folded : GICombineRule<(defs root:$d),
  (match (G_SELECT i8:$d, 0, (G_SHL GISplat:$a, GISplat:$n), $x)),
  (apply (G_OR $d, $x, (G_AND (GIFold (G_SHL $a, $n)), 0)))>;

// expect: refuted value
def folded_by_another_opcode : GICombineRule<(defs root:$d),
  (match (G_SDIV i8:$d, GISplat:$a, GISplat:$b)),
  (apply (GIFold (G_UDIV $d, $a, $b)))>;

// expect: proved
def free_bits_fold_to_zero : GICombineRule<(defs root:$d),
  (match (G_ZEXT i16:$d, GISplat:$a)),
  (apply (GIFold (G_ANYEXT $d, $a)))>;

// expect: refuted value
def floats_folded_in_the_wrong_order : GICombineRule<(defs root:$d),
  (match (G_FSUB f16:$d, GIFloatConstant:$a, GIFloatConstant:$b)),
  (apply (GIFold (G_FSUB $d, $b, $a)))>;
