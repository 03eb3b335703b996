// Assignments of types, invalid MIR, vectors, packs and what differs between targets.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def i24 : ValueType<24> { let isInteger = true; }

// expect: refuted invalid-mir
def extends_what_is_wider : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, (G_ZEXT $x))),
  (apply (G_ZEXT $d, $x))>;

// expect: proved
def extends_what_is_narrower : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, (G_ZEXT $x)), (GIWiderThan $d, $x)),
  (apply (G_ZEXT $d, $x))>;

// expect: proved
def replaces_only_its_type : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, (G_ZEXT $x))),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted invalid-mir at s1
def immediate_too_large : GICombineRule<(defs root:$d),
  (match (G_SUB $d, 0, (G_AND $x, 1))),
  (apply (G_SEXT_INREG $d, $x, 1))>;

// expect: refuted invalid-mir
def arithmetic_on_pointers : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, GIIntPred<"eq">, $a, $b)),
  (apply (G_ICMP $d, GIIntPred<"eq">, (G_XOR $a, $b), 0))>;

// expect: proved at s24
def named_width : GICombineRule<(defs root:$d),
  (match (G_AND $d, i24:$x, 16777215)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at s24
def unusual_width : GICombineRule<(defs root:$d),
  (match (G_OR $d, $x, $x), (GIEq (GIWidthOf $x), 24)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value at <2 x s1>
def only_vectors : GICombineRule<(defs root:$d),
  (match (G_OR $d, GIVector:$a, $b)),
  (apply (G_XOR $d, $a, $b))>;

// expect: proved at p0
def any_pointer : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, i1:$c, GIPointer:$p, $p)),
  (apply (GIReplaceReg $d, $p))>;

// expect: refuted value
def pointer_truncated : GICombineRule<(defs root:$d),
  (match (G_INTTOPTR $d, (G_PTRTOINT $p))),
  (apply (GIReplaceReg $d, $p))>;

// expect: proved
def inverted_bit : GICombineRule<(defs root:$d),
  (match (G_XOR i1:$d, (G_ICMP GIIntPred<"eq">, $a, $b), 1)),
  (apply (G_ICMP $d, GIIntPred<"ne">, $a, $b))>;

// expect: refuted value
def inverted_wide_condition : GICombineRule<(defs root:$d),
  (match (G_XOR $d, (G_ICMP GIIntPred<"eq">, $a, $b), 1)),
  (apply (G_ICMP $d, GIIntPred<"ne">, $a, $b))>;

// expect: refuted value
def wide_condition_is_nonzero : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, (i1 (G_ICMP GIIntPred<"ne">, i32:$c, 0)), i32:$a, $b)),
  (apply (G_SELECT $d, $c, $a, $b))>;

// expect: refuted value
def assumes_little_endian : GICombineRule<(defs root:$d),
  (match (G_BITCAST i64:$d, (G_BUILD_VECTOR i32:$a, $b))),
  (apply (G_MERGE_VALUES $d, $a, $b))>;

// expect: proved
def third_lane : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, (G_BUILD_VECTOR $a, $b, $c), 2)),
  (apply (GIReplaceReg $d, $c))>;

// expect: refuted value
def wrong_lane : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, (G_BUILD_VECTOR $a, $b), 0)),
  (apply (GIReplaceReg $d, $b))>;

// expect: refuted value
def shuffle_swapped : GICombineRule<(defs root:$d),
  (match (G_SHUFFLE_VECTOR v2i32:$d, v2i32:$a, $b, $mask)),
  (apply (G_SHUFFLE_VECTOR $d, $b, $a, $mask))>;

// expect: proved
def rejoined : GICombineRule<(defs root:$d),
  (match (G_UNMERGE_VALUES GIVariadic<2>:$parts, GIScalar:$x), (G_MERGE_VALUES $d, $parts)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def rejoined_backwards : GICombineRule<(defs root:$d),
  (match (G_UNMERGE_VALUES $a, $b, GIScalar:$x), (G_MERGE_VALUES $d, $b, $a)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def pack_rotated : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, $first, GIVariadic<>:$rest)),
  (apply (G_BUILD_VECTOR $d, $rest, $first))>;

// expect: refuted value
def lane_past_the_usual : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, (G_INSERT_VECTOR_ELT $v, $e, (i64 4)), (i64 5))),
  (apply (GIReplaceReg $d, $e))>;

// expect: refuted value
def lane_past_a_short_pack : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $v, $a, GIVariadic<1>:$rest), (G_EXTRACT_VECTOR_ELT $d, $v, 7)),
  (apply (GIReplaceReg $d, $a))>;

// expect: refuted value
def lane_held_past_the_usual : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, $v, GIConstant:$i), (GIUgt $i, 3)),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: refuted value
def lane_of_the_longest_vectors : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT i8:$d, $v, 100)),
  (apply (G_CONSTANT $d, 0))>;

// expect: refuted value
def index_masked_for_64_lanes : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT i8:$d, $v, i64:$i)),
  (apply (G_EXTRACT_VECTOR_ELT $d, $v, (G_AND $i, 63)))>;

// expect: proved at s24
def five_free_types : GICombineRule<(defs root:$d),
  (match (G_SHL $d, (G_SHL (G_SHL (G_SHL 0, $a), $b), $c), $e)),
  (apply (G_CONSTANT $d, 0))>;

// expect: refuted value at s256
def shift_past_the_usual : GICombineRule<(defs root:$d),
  (match (G_SHL $d, $x, 128)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at s256
def high_half_past_the_usual : GICombineRule<(defs root:$d),
  (match (G_LSHR $d, (G_ZEXT i128:$x), 128)),
  (apply (G_CONSTANT $d, 0))>;

// expect: proved
def power_of_magnitudes : GICombineRule<(defs root:$d),
  (match (G_FPOWI v2f32:$d, (G_FNEG (G_FNEG $x), (MIFlags (not FmNsz))), i32:$n)),
  (apply (G_FPOWI $d, (G_FNEG (G_FNEG $x)), $n))>;

// expect: proved
def inserts_a_wider_lane : GICombineRule<(defs root:$d),
  (match (G_INSERT_VECTOR_ELT v4i16:$d, $v, (G_TRUNC i32:$x), $i)),
  (apply (G_INSERT_VECTOR_ELT $d, $v, $x, $i))>;

// expect: refuted invalid-mir
def unmerges_to_other_lanes : GICombineRule<(defs root:$a),
  (match (G_UNMERGE_VALUES v4i8:$a, $b, (G_BITCAST $x)), (G_FREEZE $x, GIVector:$y)),
  (apply (G_UNMERGE_VALUES $a, $b, $x))>;
