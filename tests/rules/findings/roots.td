// The root, and what must hang from it.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def misspelt : GICombineRule<(defs root:$dst),
//                                      ^ error[bad-root] no instruction or result named
  (match (G_ABS $dest, $x)),
  (apply "go();")>;

def live_in : GICombineRule<(defs root:$x),
//                                     ^ error[bad-root] no matched instruction defines
  (match (G_ABS $d, $x)),
  (apply "go();")>;

def two : GICombineRule<(defs root:$d, root:$x),
//                                          ^ error[bad-root] one root
  (match (G_ABS $d, $x)),
  (apply "go();")>;

def chain_left_over : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x), (G_FNEG $a, $y), (G_FNEG $b, $a)),
//                                         ^ error[unreachable-pattern] does not lead
  (apply "go();")>;

def apply_left_over : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (G_FNEG $t, $x), (COPY $d, $x))>;
//        ^ error[unreachable-pattern] does not lead

def apply_cycle : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (G_ADD $t, $d, $x), (G_ABS $d, $t))>;
//                  ^ error[pattern-cycle] depends on itself

def one_result_lost : GICombineRule<(defs root:$d),
  (match (G_UDIVREM $d, $r, $a, $b)),
  (apply (G_UDIV $d, $a, $b))>;
//       ^ error[missing-def] leaves $r

def inner_redefined : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $t), (G_ABS $t, $x)),
  (apply (G_ABS $d, $t), (COPY $t, $x))>;
//                             ^ error[redefinition] not a result of the root

def store_unnamed : GICombineRule<(defs root:$d),
  (match (G_STORE $v, $p):$d),
  (apply (G_STORE $v, $p))>;
//       ^ error[missing-def] is named $d

def erase_with_result : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (GIEraseRoot))>;
//        ^ error[missing-def] has a result

def data_named_as_operand : GICombineRule<(defs root:$d, GIDefMatchData<"int">:$x),
//                                                       ^ error[redefinition] something else
  (match (G_ABS $d, $x)),
  (apply "go();")>;

def with_another_error : GICombineRule<(defs root:$e),
//                                                ^ error[bad-root] no instruction or result named
  (match (G_ABS $d, $x)), (apply (COPY $d, $z))>;
//                                         ^ error[unknown-operand] $z
