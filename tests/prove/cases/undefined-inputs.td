// An input may be undefined, so that each read of it sees another value.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: refuted value
def doubled_by_a_sum : GICombineRule<(defs root:$d),
  (match (G_MUL i32:$d, $x, 2)),
  (apply (G_ADD $d, $x, $x))>;

// expect: proved at s32
def doubled_once_frozen : GICombineRule<(defs root:$d),
  (match (G_MUL i32:$d, $x, 2)),
  (apply (G_ADD $d, (G_FREEZE $x):$f, $f))>;

// expect: refuted value
def frozen_for_each_read : GICombineRule<(defs root:$d),
  (match (G_MUL i32:$d, (G_AND $x, 0), 2)),
  (apply (G_AND $d, (G_SUB (G_FREEZE $x), (G_FREEZE $x)), (G_OR $x, -1)))>;

// expect: refuted value
def temporary_read_twice : GICombineRule<(defs root:$d),
  (match (G_SHL i32:$d, (G_XOR $x, $y), 1)),
  (apply (G_ADD $d, (G_XOR $x, $y):$t, $t))>;

// expect: refuted value
def matched_result_read_twice : GICombineRule<(defs root:$d),
  (match (G_SHL i32:$d, (G_XOR $x, $y):$t, 1)),
  (apply (G_ADD $d, $t, $t))>;

// The old code can give every value, so only an input with some bits defined shows this fault.
// expect: refuted value
def partly_undefined : GICombineRule<(defs root:$d),
  (match (G_ADD i8:$d, $x, 0)),
  (apply (G_OR $d, $x, $x))>;

// expect: proved at s8 <8 x s8>
def one_of_the_reads : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, 0)),
  (apply (G_UMIN $d, $x, $x))>;

// expect: proved
def read_twice_before_too : GICombineRule<(defs root:$d),
  (match (G_ADD $d, (G_MUL $x, $y), $x)),
  (apply (G_ADD $d, $x, (G_MUL $y, $x)))>;

// expect: proved
def splat_rebuilt : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR v4i32:$d, (G_OR $x, 0), $x, $x, $x)),
  (apply (G_BUILD_VECTOR $d, $x, $x, $x, $x))>;

// expect: refuted undefined-behaviour
def divisor_checked_apart : GICombineRule<(defs root:$d),
  (match (G_UDIV i8:$d, 0, (G_OR $y, 1))),
  (apply (G_UDIV $d, 0, (G_ADD $y, (G_XOR (G_AND $y, 1), 1))))>;

// expect: refuted value
def thawed : GICombineRule<(defs root:$d),
  (match (G_ADD i8:$d, (G_FREEZE $x):$f, (G_AND $x, 0)), (GIHasOneUse $f)),
  (apply (GIReplaceReg $d, $x))>;

// expect: refuted value
def frozen_again_elsewhere : GICombineRule<(defs root:$d),
  (match (G_ADD i8:$d, (G_FREEZE $x), (G_AND $x, 0))),
  (apply (G_FREEZE $d, $x))>;

// expect: proved
def known_of_every_read : GICombineRule<(defs root:$d),
  (match (G_OR i8:$d, $x, 0), (GINonNegative $x)),
  (apply (G_ADD $d, $x, (G_LSHR $x, (i8 7))))>;

// expect: proved
def known_of_an_inner_result : GICombineRule<(defs root:$d),
  (match (G_OR i8:$d, (G_XOR $x, $y):$t, 0), (GINonNegative $t)),
  (apply (G_ADD $d, $t, (G_LSHR $t, (i8 7))))>;

// The old code may choose what the division reads, which must not excuse the new code.
// expect: refuted value
def also_read_by_a_division : GICombineRule<(defs root:$d),
  (match (G_SELECT i8:$d, (i1 0), (G_LSHR (G_UDIV $y, $x), (i8 1)):$q, (G_MUL $x, 2)),
         (GINonNegative $q)),
  (apply (G_ADD $d, $x, $x))>;
