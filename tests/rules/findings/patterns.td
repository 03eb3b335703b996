// Patterns that are not patterns, or stand in the wrong list.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def number : GICombineRule<(defs root:$d),
  (match 7, (G_ABS $d, $x)),
//       ^ error[bad-pattern] not a pattern
  (apply "go();")>;

def type_as_opcode : GICombineRule<(defs root:$d),
  (match (i32 $d, $x)),
//        ^ error[bad-pattern] not an instruction
  (apply "go();")>;

def misspelt : GICombineRule<(defs root:$d),
  (match (G_ABSS $d, $x)),
//        ^ error[unknown-name] G_ABSS
  (apply (COPY $d, $x))>;

def no_opcodes : GICombineRule<(defs root:$d),
  (match (wip_match_opcode):$d),
//       ^ error[bad-pattern] lists no opcode
  (apply "go();")>;

def builtin_in_match : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x), (GIEraseRoot)),
//                        ^ error[misplaced-pattern] only in an apply
  (apply "go();")>;

def condition_in_apply : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (COPY $d, $x), (GIHasOneUse $x))>;
//                       ^ error[misplaced-pattern] only in a match

def wip_with_patterns : GICombineRule<(defs root:$d),
  (match (wip_match_opcode G_ABS):$d),
  (apply (G_IMPLICIT_DEF $t):$d)>;
//        ^ error[misplaced-pattern] wip_match_opcode

def too_many : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x, $y)),
//                      ^ error[operand-count] takes 2 operands, not 3
  (apply "go();")>;

def literal_result : GICombineRule<(defs root:$d),
  (match (G_ABS 0, $x):$d),
//              ^ error[operand-kind] must be a name
  (apply "go();")>;

def mixed : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (COPY $d, $x), "go();")>;
//                       ^ error[mixed-apply] all C++ or all patterns

def every_error_once : GICombineRule<(defs root:$d),
  (match (G_ABSS $t, $x), (G_ADD $d, $t), "return ${y};"),
//        ^ error[unknown-name] G_ABSS
//                        ^ error[operand-count] not 2
//                                                ^ error[unknown-operand] $y
  (apply (G_SUB $d, $t, $z))>;
//                      ^ error[unknown-operand] $z

def not_convergent : GICombineRule<(defs root:$d),
  (match (G_UMIN $d, $a, $b)),
  (apply (G_UMIN $d, $b, $a, (MIFlags NoConvergent)))>;
//                           ^ error[bad-flags] is not convergent
