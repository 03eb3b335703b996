// A new load or store has the memory operand of the one that was matched, whatever its size is.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: refuted value at s32
def sign_extends_a_byte : GICombineRule<(defs root:$d),
  (match (G_SEXT i32:$d, (i8 (G_TRUNC (G_ZEXTLOAD $p))))),
  (apply (G_SEXTLOAD $d, $p))>;

// expect: refuted value
def mask_is_the_size : GICombineRule<(defs root:$d),
  (match (G_AND i32:$d, (G_SEXTLOAD (G_PTR_ADD $base, $offset):$p), 255)),
  (apply (G_ZEXTLOAD $d, $p))>;

// expect: refuted value
def extension_dropped : GICombineRule<(defs root:$d),
  (match (G_ZEXTLOAD $d, $p)),
  (apply (G_LOAD $d, $p))>;

// expect: proved at s16 s128 <2 x s64>
def right_for_every_size : GICombineRule<(defs root:$d),
  (match (G_ZEXT $d, (G_ZEXTLOAD $p))),
  (apply (G_ZEXTLOAD $d, $p))>;

// expect: proved at s1 p0 <4 x s8>
def loads_from_the_same_place : GICombineRule<(defs root:$d),
  (match (G_LOAD $d, (G_PTR_ADD $base, 0))),
  (apply (G_LOAD $d, $base))>;

// expect: refuted memory
def loads_from_elsewhere : GICombineRule<(defs root:$d),
  (match (G_LOAD i32:$d, (G_PTR_ADD $base, 4))),
  (apply (G_LOAD $d, $base))>;

// expect: refuted invalid-mir
def loads_from_another_space : GICombineRule<(defs root:$d),
  (match (G_LOAD i32:$d, (G_INTTOPTR (i64 (G_PTRTOINT GIPointer:$p))))),
  (apply (G_LOAD $d, $p))>;

// The matcher does not fire where the new load would be too narrow for the memory.
// expect: proved at s8
def narrowed : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, (i32 (G_SEXTLOAD $p)))),
  (apply (G_SEXTLOAD $d, $p))>;

// expect: proved at s64
def load_extends_itself : GICombineRule<(defs root:$d),
  (match (G_SEXT i64:$d, (i32 (G_LOAD $p)))),
  (apply (G_SEXTLOAD $d, $p))>;

// An s1 may be loaded from a whole byte.
// expect: refuted value
def load_of_one_bit_extends_itself : GICombineRule<(defs root:$d),
  (match (G_ZEXT i64:$d, (i1 (G_LOAD $p)))),
  (apply (G_ZEXTLOAD $d, $p))>;

// expect: unsupported narrower than its register
def vector_load_extends_itself : GICombineRule<(defs root:$d),
  (match (G_ZEXT v2i32:$d, (v2i16 (G_LOAD $p)))),
  (apply (G_ZEXTLOAD $d, $p))>;

// expect: refuted value
def load_is_read_twice : GICombineRule<(defs root:$d),
  (match (G_MUL i32:$d, (G_SEXTLOAD $p):$x, 2)),
  (apply (G_ADD $d, $x, $x))>;

// expect: proved at s32
def known_bits_of_a_load : GICombineRule<(defs root:$d),
  (match (G_ABS i32:$d, (G_LOAD $p):$x), (GINonNegative $x)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at s32
def store_truncates : GICombineRule<(defs root:$store),
  (match (G_STORE (i32 (G_TRUNC i64:$x)), $p):$store),
  (apply (G_STORE $x, $p):$store)>;

// expect: refuted memory
def vector_store_truncates : GICombineRule<(defs root:$store),
  (match (G_STORE (v2i16 (G_TRUNC v2i32:$x)), $p):$store),
  (apply (G_STORE $x, $p):$store)>;

// expect: refuted value
def store_drops_a_mask : GICombineRule<(defs root:$store),
  (match (G_STORE (G_AND i32:$x, 255), $p):$store),
  (apply (G_STORE $x, $p):$store)>;

// expect: refuted poison
def store_drops_a_freeze : GICombineRule<(defs root:$store),
  (match (G_STORE (G_FREEZE i32:$x), $p):$store),
  (apply (G_STORE $x, $p):$store)>;

// expect: refuted poison
def store_of_undef : GICombineRule<(defs root:$store),
  (match (G_STORE (G_IMPLICIT_DEF), $p):$store),
  (apply (GIEraseRoot))>;

// expect: refuted value
def store_of_zero : GICombineRule<(defs root:$store),
  (match (G_STORE (i32 0), $p):$store),
  (apply (GIEraseRoot))>;

// expect: refuted value
def store_of_another_load : GICombineRule<(defs root:$store),
  (match (G_STORE (i32 (G_LOAD $q)), $p):$store),
  (apply (GIEraseRoot))>;
