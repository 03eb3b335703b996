// GIEach and GIElement on packs.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def condition_on_a_pack : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIHasOneUse $xs)),
//                                                           ^ error[operand-kind] is a pack
  (apply "go();")>;

def shape_of_a_pack : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (not (G_IMPLICIT_DEF):$xs)),
//                                                                    ^ error[operand-kind] is a pack
  (apply "go();")>;

def value_of_a_pack : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (not 0:$xs)),
//                                                   ^ error[operand-kind] is a pack
  (apply "go();")>;

def each_of_nothing : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIEach (GIHasOneUse $d))),
//                                              ^ error[operand-kind] reads no pack
  (apply "go();")>;

def element_in_a_match : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIEq (GIElement $xs, 0), 0)),
//                                                    ^ error[operand-kind] not a constant
  (apply "go();")>;

def loop_over_nothing : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (GIEach (G_FREEZE $t, $x)), (G_BUILD_VECTOR $d, $t))>;
//        ^ error[bad-variadic] names no pack

def defined_in_a_loop : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs)),
  (apply (GIEach (G_SPLAT_VECTOR $d, $xs)))>;
//                               ^ error[redefinition] many times

def new_pack_as_a_register : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs)),
  (apply (GIEach (G_FREEZE $t, $xs)), (G_BITCAST $d, $t))>;
//                                                   ^ error[bad-variadic] fixed number

def new_pack_replaces : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs)),
  (apply (GIEach (G_FREEZE $t, $xs)), (GIReplaceReg $d, $t))>;
//                                                      ^ error[operand-kind] is a pack

def loop_in_a_loop : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs)),
  (apply (GIEach (GIEach (G_FREEZE $t, $xs))), (G_BUILD_VECTOR $d, $t))>;
//               ^ error[misplaced-pattern] only instructions

def some_unused : GICombineRule<(defs root:$d),
  (match (G_UNMERGE_VALUES $d, GIVariadic<>:$rest, $x), (GIAny (GIUnused $rest))),
  (apply (G_TRUNC $d, $x))>;
//       ^ error[missing-def] $rest

def unused_but_read : GICombineRule<(defs root:$d),
  (match (G_UADDO $d, $over, $x, $y), (GIUnused $over)),
  (apply (G_ZEXT $d, $over))>;
//                   ^ error[missing-def] to read it

def element_of_the_root : GICombineRule<(defs root:$d),
  (match (G_UNMERGE_VALUES $d, GIVariadic<>:$rest, $x), (GIEach (GIUnused $rest))),
  (apply (COPY $d, (GIElement $rest, 0)))>;
//                            ^ error[operand-kind] erased

def index_of_element : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs)),
  (apply (GIEach (G_ADD $n, $xs, GIIndex)), (G_BUILD_VECTOR $d, $n))>;
//                               ^ error[operand-kind] always 0

def folded_elements : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs), (GIEach GISplat:$xs)),
  (apply (GIEach (GIFold (G_ZEXT i8:$n, $xs))), (G_BUILD_VECTOR $d, $n))>;
//                                      ^ error[bad-fold] is a pack

def negative_index : GICombineRule<(defs root:$d),
  (match (G_ABS $d, GIConstants:$c), (GIEq (GIElement $c, -1), 0)),
//                                                        ^ error[literal-range] no element has the index -1
  (apply "go();")>;
