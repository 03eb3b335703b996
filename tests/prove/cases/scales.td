// Multiples of vscale, and products of fixed-point numbers.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s8 s64
def vscales_added : GICombineRule<(defs root:$d),
  (match (G_ADD $d, (G_VSCALE $a), (G_VSCALE $b)), (GINe (GIAdd $a, $b), 0)),
  (apply (G_VSCALE $d, (GIAdd $a, $b)))>;

// expect: refuted invalid-mir
def vscales_cancel : GICombineRule<(defs root:$d),
  (match (G_ADD i64:$d, (G_VSCALE $a), (G_VSCALE $b))),
  (apply (G_VSCALE $d, (GIAdd $a, $b)))>;

// expect: refuted value
def vscale_is_one : GICombineRule<(defs root:$d),
  (match (G_VSCALE i64:$d, 4)),
  (apply (G_CONSTANT $d, 4))>;

// expect: refuted value
def vscale_never_wraps : GICombineRule<(defs root:$d),
  (match (G_ZEXT i32:$d, $narrow), (G_VSCALE i8:$narrow, 4)),
  (apply (G_VSCALE $d, 4))>;

// expect: proved at s32
def fixed_point_commutes : GICombineRule<(defs root:$d),
  (match (G_SMULFIX i32:$d, $a, $b, $scale)),
  (apply (G_SMULFIX $d, $b, $a, $scale))>;

// expect: proved at s16
def fixed_point_times_one : GICombineRule<(defs root:$d),
  (match (G_UMULFIXSAT i16:$d, $a, 256, 8)),
  (apply (GIReplaceReg $d, $a))>;

// The old code may round down, so the new code may too.
// expect: proved at s8
def fixed_point_half_rounds_down : GICombineRule<(defs root:$d),
  (match (G_SMULFIX i8:$d, $a, 8, 4)),
  (apply (G_ASHR $d, $a, (i8 1)))>;

// expect: refuted value
def fixed_point_half_may_round_up : GICombineRule<(defs root:$d),
  (match (G_ASHR i8:$d, $a, 1)),
  (apply (G_SMULFIX $d, $a, 8, 4))>;

// expect: refuted undefined-behaviour
def fixed_point_must_fit : GICombineRule<(defs root:$d),
  (match (G_UMULFIXSAT i8:$d, $a, $b, 4)),
  (apply (G_UMULFIX $d, $a, $b, 4))>;

// expect: refuted invalid-mir
def fixed_point_has_no_sign_bit : GICombineRule<(defs root:$d),
  (match (G_UMULFIX i8:$d, 0:$zero, $b, $scale)),
  (apply (G_SMULFIX $d, $zero, $b, $scale))>;
