// A new load reads as many bits as the one that was matched, whatever that size is.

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

// expect: unsupported order of accesses
def right_for_every_size : GICombineRule<(defs root:$d),
  (match (G_ZEXT $d, (G_ZEXTLOAD $p))),
  (apply (G_ZEXTLOAD $d, $p))>;

// expect: unsupported G_LOAD has no model
def loads_from_elsewhere : GICombineRule<(defs root:$d),
  (match (G_LOAD $d, (G_PTR_ADD $base, 0))),
  (apply (G_LOAD $d, $base))>;

// The matcher does not fire where the new load would be too narrow for the memory.
// expect: unsupported order of accesses
def narrowed : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, (G_SEXTLOAD $p))),
  (apply (G_SEXTLOAD $d, $p))>;
