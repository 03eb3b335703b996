// A new load or store has the size of the matched one, which no pattern fixes.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def low_byte : GICombineRule<(defs root:$d),
  (match (G_SEXT $d, (i8 (G_TRUNC (G_ZEXTLOAD $p))))),
  (apply (G_SEXTLOAD $d, $p))>;
//        ^ warning[unfixed-access-size] G_SEXTLOAD

def low_byte_again : GICombineRule<(defs root:$d),
  (match (G_ZEXT $d, (i8 (G_TRUNC (G_ZEXTLOAD $p))))),
  (apply (G_ZEXTLOAD $d, $p))>;
//        ^ warning[unfixed-access-size] G_ZEXTLOAD

def masked : GICombineRule<(defs root:$d),
  (match (G_AND $d, (G_ZEXTLOAD $p), 255)),
  (apply (G_ZEXTLOAD $d, $p))>;
//        ^ warning[unfixed-access-size] G_ZEXTLOAD

def extended_in_place : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, (G_LOAD $p), 8)),
  (apply (G_SEXTLOAD $d, $p))>;
//        ^ warning[unfixed-access-size] G_SEXTLOAD

def masked_store : GICombineRule<(defs root:$mi),
  (match (G_STORE (G_AND $x, 255), $p):$mi),
  (apply (G_STORE $x, $p):$mi)>;
//        ^ warning[unfixed-access-size] G_STORE

// These are right at every size.

def wider : GICombineRule<(defs root:$d),
  (match (G_SEXT $d, (G_LOAD $p))),
  (apply (G_SEXTLOAD $d, $p))>;

def narrower : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, (G_ZEXTLOAD $p))),
  (apply (G_ZEXTLOAD $d, $p))>;

def retyped : GICombineRule<(defs root:$d),
  (match (G_INTTOPTR $d, (G_LOAD $p))),
  (apply (G_LOAD $d, $p))>;

def other_address : GICombineRule<(defs root:$d),
  (match (G_LOAD $d, (G_PTR_ADD $p, 0))),
  (apply (G_LOAD $d, $p))>;

def mask_stays : GICombineRule<(defs root:$d),
  (match (G_ZEXT $d, (G_AND (G_ZEXTLOAD $p), 15))),
  (apply (G_AND $d, (G_ZEXTLOAD $p), 15))>;

def truncating_store : GICombineRule<(defs root:$mi),
  (match (G_STORE (G_TRUNC $x), $p):$mi),
  (apply (G_STORE $x, $p):$mi)>;

def size_is_tested : GICombineRule<(defs root:$d),
  (match (G_LOAD $v, $p):$load, (G_AND $d, $v, 255), [{ return isByte(${load}); }]),
  (apply (G_ZEXTLOAD $d, $p))>;
