// Rules that test the size of an access, or that build a part of one.

include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

// expect: proved at s16 s64
def masked_load : GICombineRule<(defs root:$d),
  (match (G_AND GIScalar:$d, (G_LOAD $p):$load, GISplat:$mask), (GIIsLowMask $mask),
         (GIHasOneUse $load), (GIIsLittleEndian)),
  (apply (G_ZEXTLOAD $d, $p, (GIAccess $load, (GICtpop $mask), 0)))>;

// expect: refuted value
def masked_load_in_either_order : GICombineRule<(defs root:$d),
  (match (G_AND i32:$d, (G_LOAD $p):$load, GISplat:$mask), (GIIsLowMask $mask)),
  (apply (G_ZEXTLOAD $d, $p, (GIAccess $load, (GICtpop $mask), 0)))>;

// expect: refuted value
def masked_load_of_any_mask : GICombineRule<(defs root:$d),
  (match (G_AND i32:$d, (G_LOAD $p):$load, GISplat:$mask), (GIIsLittleEndian)),
  (apply (G_ZEXTLOAD $d, $p, (GIAccess $load, (GICtpop $mask), 0)))>;

// expect: proved at s32
def high_half_loaded : GICombineRule<(defs root:$d),
  (match (G_ASHR i32:$d, (G_LOAD $p):$load, 16), (GIIsLittleEndian), (GIEq (GIWidthOf $p), 64)),
  (apply (G_SEXTLOAD $d, (G_PTR_ADD $p, (i64 2)), (GIAccess $load, 16, 2)))>;

// expect: refuted memory
def high_half_loaded_from_the_start : GICombineRule<(defs root:$d),
  (match (G_ASHR i32:$d, (G_LOAD $p):$load, 16), (GIIsLittleEndian)),
  (apply (G_SEXTLOAD $d, $p, (GIAccess $load, 16, 2)))>;

// expect: proved at s32
def high_half_comes_first : GICombineRule<(defs root:$d),
  (match (G_LSHR i32:$d, (G_LOAD $p):$load, 16), (not (GIIsLittleEndian)),
         (GIEq (GIAccessBits $load), 32)),
  (apply (G_ZEXTLOAD $d, $p, (GIAccess $load, 16, 0)))>;

// The first lane comes first in either byte order.
// expect: proved at s8 s64
def first_lane_loaded : GICombineRule<(defs root:$d),
  (match (G_EXTRACT_VECTOR_ELT $d, (G_LOAD $p):$v, (i64 0)), (GIEq (GIAccessBits $v), (GISizeOf $v))),
  (apply (G_LOAD $d, $p, (GIAccess $v, (GIWidthOf $d), 0)))>;

// expect: proved at s32
def sign_is_loaded_already : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG i32:$d, (G_SEXTLOAD $p):$x, $bits), (GIUle (GIAccessBits $x), $bits)),
  (apply (GIReplaceReg $d, $x))>;

// expect: proved at s16 s64
def truncating_store : GICombineRule<(defs root:$store),
  (match (G_STORE (G_TRUNC GIScalar:$x), $p):$store),
  (apply (G_STORE $x, $p):$store)>;

// expect: proved at s32
def stored_mask_is_moot : GICombineRule<(defs root:$store),
  (match (G_STORE (G_AND i32:$x, GISplat:$mask), $p):$store,
         (GIUle (GIAccessBits $store), (GICttz (GINot $mask)))),
  (apply (G_STORE $x, $p):$store)>;

// Only the low half changes.
// expect: proved at s32
def stores_what_changes : GICombineRule<(defs root:$store),
  (match (G_STORE (G_OR (G_AND (G_LOAD $p):$x, 0xffff0000), (i32 (G_ZEXT i16:$low))), $p):$store,
         (GIIsLittleEndian), (GIIsSimple $x), (GIEq (GIAccessBits $x), (GIAccessBits $store))),
  (apply (G_STORE $low, $p, (GIAccess $store, 16, 0)):$store)>;

// expect: refuted value
def stores_one_half : GICombineRule<(defs root:$store),
  (match (G_STORE (i32 (G_MERGE_VALUES $low, $high)), $p):$store, (GIIsLittleEndian)),
  (apply (G_STORE $low, $p, (GIAccess $store, 16, 0)):$store)>;

// Each undefined byte in memory varies on its own, so two loads of halves are as good as one.
// expect: proved at s32
def loads_halves : GICombineRule<(defs root:$d),
  (match (G_LOAD i32:$d, $p), (GIIsLittleEndian), (GIEq (GIWidthOf $p), 64)),
  (apply (G_LOAD i16:$low, $p, (GIAccess $d, 16, 0)),
         (G_LOAD i16:$high, (G_PTR_ADD $p, (i64 2)), (GIAccess $d, 16, 2)),
         (G_MERGE_VALUES $d, $low, $high))>;

// expect: proved at s32
def stores_what_is_there : GICombineRule<(defs root:$store),
  (match (G_STORE (i32 (G_LOAD $p)):$x, $p):$store, (GIIsSimple $x),
         (GIEq (GIAccessBits $x), (GIAccessBits $store))),
  (apply (GIEraseRoot))>;

// Something else may have changed what a volatile load found.
// expect: unsupported may overlap
def stores_what_was_there : GICombineRule<(defs root:$store),
  (match (G_STORE (i32 (G_LOAD $p)):$x, $p):$store, (GIEq (GIAccessBits $x), (GIAccessBits $store))),
  (apply (GIEraseRoot))>;

// expect: proved at s32
def address_is_aligned : GICombineRule<(defs root:$d),
  (match (G_LOAD i32:$d, $p), (GIUge (GIAlignOf $d), 4), (GIEq (GIWidthOf $p), 64)),
  (apply (G_LOAD $d, (G_PTRMASK $p, (i64 -4))))>;

// expect: refuted memory
def address_is_less_aligned : GICombineRule<(defs root:$d),
  (match (G_LOAD i32:$d, $p), (GIUge (GIAlignOf $d), 2)),
  (apply (G_LOAD $d, (G_PTRMASK $p, (i64 -4))))>;
