// Freeze, undefined values and unspecified bits.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved
def undef_chosen : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, (G_IMPLICIT_DEF))),
  (apply (G_CONSTANT $d, 0))>;

// expect: refuted value
def undef_cannot_set_bits : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: proved at s128
def undef_spreads : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: proved
def undef_differs_from_itself : GICombineRule<(defs root:$d),
  (match (G_XOR $d, (G_IMPLICIT_DEF):$u, $u)),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: refuted value
def new_undef_is_not_one_value : GICombineRule<(defs root:$d),
  (match (G_XOR $d, $x, $x)),
  (apply (G_IMPLICIT_DEF GITypeOf<"$x">:$u), (G_XOR $d, $u, $u))>;

// expect: refuted poison
def undef_is_not_poison : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, i1:$c, $x, (G_IMPLICIT_DEF))),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def frozen_undef_is_any_constant : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (G_IMPLICIT_DEF))),
  (apply (G_CONSTANT $d, 0))>;

// expect: refuted value
def frozen_undef_is_not_undef : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (G_IMPLICIT_DEF):$u)),
  (apply (GIReplaceReg $d, $u))>;

// expect: refuted poison
def freeze_dropped : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, $x)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def frozen_twice : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (G_FREEZE $x):$f)),
  (apply (GIReplaceReg $d, $f))>;

// expect: refuted value
def frozen_afresh : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (G_FREEZE $x))),
  (apply (G_FREEZE $d, $x))>;

// expect: proved
def frozen_afresh_unseen : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (G_FREEZE $x):$f), (GIHasOneUse $f)),
  (apply (G_FREEZE $d, $x))>;

// expect: refuted value
def freeze_seen_through_user : GICombineRule<(defs root:$d),
  (match (G_XOR $d, (G_XOR (G_FREEZE $x):$f, -1), -1), (GIHasOneUse $f)),
  (apply (G_FREEZE $d, $x))>;

// expect: proved
def freeze_pushed : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, (G_XOR $x, -1))),
  (apply (G_XOR $d, (G_FREEZE $x), -1))>;

// expect: proved
def high_bits_chosen : GICombineRule<(defs root:$d),
  (match (G_ANYEXT $d, $x)),
  (apply (G_ZEXT $d, $x))>;

// expect: refuted value
def high_bits_lost : GICombineRule<(defs root:$d),
  (match (G_ZEXT $d, $x)),
  (apply (G_ANYEXT $d, $x))>;

// expect: proved
def high_bits_kept : GICombineRule<(defs root:$d),
  (match (G_ANYEXT $d, (G_TRUNC GITypeOf<"$d">:$x))),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved
def high_bits_of_high_bits : GICombineRule<(defs root:$d),
  (match (G_ANYEXT $d, (G_ANYEXT i8:$x))),
  (apply (G_ANYEXT $d, $x))>;

// expect: proved
def undef_shuffled : GICombineRule<(defs root:$d),
  (match (G_SHUFFLE_VECTOR v2i32:$d, (v2i32 (G_IMPLICIT_DEF)):$u, $u, $mask)),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: proved
def division_by_undef : GICombineRule<(defs root:$d),
  (match (G_UDIV $d, $x, (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: proved at s128
def difference_of_undefs : GICombineRule<(defs root:$d),
  (match (G_SUB $d, (G_IMPLICIT_DEF), (G_IMPLICIT_DEF))),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: proved
def compressed_by_undef : GICombineRule<(defs root:$d),
  (match (G_IMPLICIT_DEF v2i1:$m), (G_VECTOR_COMPRESS v2i8:$d, $v, $m, $rest)),
  (apply (G_IMPLICIT_DEF $d))>;

// An undefined mask makes every lane undefined, even if all the lanes to choose from are equal.
// expect: refuted value
def splat_compressed_by_undef : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR v2i8:$d, $x, $x)),
  (apply (G_IMPLICIT_DEF v2i1:$m), (G_BUILD_VECTOR v2i8:$s, $x, $x),
         (G_VECTOR_COMPRESS $d, $s, $m, $s))>;

// expect: refuted value
def compressed_by_masked_undef : GICombineRule<(defs root:$d),
  (match (G_AND v2i1:$m, (G_IMPLICIT_DEF), 0), (G_VECTOR_COMPRESS v2i8:$d, $v, $m, $rest)),
  (apply (G_IMPLICIT_DEF $d))>;

// expect: proved
def undef_shuffled_in_sixteen_lanes : GICombineRule<(defs root:$d),
  (match (G_SHUFFLE_VECTOR v16i8:$d, (v16i8 (G_IMPLICIT_DEF)), (G_IMPLICIT_DEF), $mask)),
  (apply (G_IMPLICIT_DEF $d))>;

// The division need not have run, so $y may be 0.
// expect: unsupported G_PHI has no model
def division_behind_a_phi : GICombineRule<(defs root:$d),
  (match (G_UDIV $q, $a, i32:$y), (G_PHI $p, $q, $from, $other, $elsewhere),
         (G_AND $d, (G_AND $p, 0), $y)),
  (apply (G_UDIV $d, 0, $y))>;
