// GIVariadic.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def not_last : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs, $y)),
//                                        ^ error[bad-variadic] last operand
  (apply "go();")>;

def fixed : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIVariadic<>:$xs)),
//                                   ^ error[bad-variadic] fixed number
  (apply "go();")>;

def bounds : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<3, 2>:$xs)),
//                           ^ error[bad-variadic] upper bound
  (apply "go();")>;

def as_register : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR $d, GIVariadic<>:$xs)),
  (apply (GIReplaceReg $d, $xs))>;
//                         ^ error[operand-kind] is a pack

def results_of_one : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR GIVariadic<>:$ds, $x, $y):$d),
//                                    ^ error[bad-variadic] fixed number of results
  (apply "go();")>;

def invented : GICombineRule<(defs root:$d),
  (match (G_BITCAST $d, $x)),
  (apply (G_UNMERGE_VALUES GIVariadic<>:$ps, $x), (G_MERGE_VALUES $d, $ps))>;
//                         ^ error[bad-variadic] not matched
