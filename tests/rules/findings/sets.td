// Sets of opcodes, hooks that take opcodes, GIFold and GIResize.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def extreme : GIOneOf<[G_SMIN, G_SMAX]>;
def opposite : GIInStep<extreme, [G_SMAX, G_SMIN]>;

def other_count : GICombineRule<(defs root:$d),
  (match (GIOneOf<[G_ADD, G_ABS]> $d, $x, $y)),
//        ^ error[bad-set] 'G_ABS' does not take
  (apply "go();")>;

def other_results : GICombineRule<(defs root:$d),
  (match (GIOneOf<[G_FSHL, G_UDIVREM]> $d, $x, $y, $z)),
//        ^ error[bad-set] number of results
  (apply "go();")>;

def other_kind : GICombineRule<(defs root:$d),
  (match (GIOneOf<[G_ADD, G_SEXT_INREG]> $d, $x, GIFloat<"1.0">)),
//                                               ^ error[operand-kind] 'G_SEXT_INREG' holds
  (apply "go();")>;

def other_types : GICombineRule<(defs root:$d),
  (match (G_ADD i32:$d, $x, $y)),
  (apply (GIOneOf<[G_ABS, G_ZEXT]> $d, $x))>;
//                                 ^ error[type-conflict] 'G_ZEXT' needs

def repeated : GICombineRule<(defs root:$d),
  (match (GIOneOf<[G_ADD, G_ADD]> $d, $x, $y)),
//                        ^ error[bad-set] twice
  (apply "go();")>;

def too_short : GICombineRule<(defs root:$d),
  (match (extreme $d, $x, $y)),
  (apply (GIInStep<extreme, [G_ADD]> $d, $x, $y))>;
//                          ^ error[bad-set] has 1 opcode

def no_leader : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y)),
  (apply (opposite $d, $x, $y))>;
//        ^ error[bad-set] nothing here chooses

def leader_in_a_test : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not (extreme $a, $b):$x)),
  (apply (opposite $d, $x, $y))>;
//        ^ error[bad-set] nothing here chooses

def legal_types : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIIsLegal G_SHL, $x)),
//                           ^ error[operand-count] takes 2 types
  (apply "go();")>;

def legal_copy : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIIsLegal COPY, $x)),
//                                      ^ error[operand-kind] has no rules
  (apply "go();")>;

def legal_name : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIIsLegal $x, $x)),
//                                      ^ error[operand-kind] takes an opcode
  (apply "go();")>;

def hook_on_an_input : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIMayContract $x)),
//                                          ^ error[operand-kind] matched instruction
  (apply "go();")>;

def fold_of_a_register : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c)),
  (apply (GIFold (G_ADD $d, $x, $c)))>;
//                          ^ error[bad-fold] not known to be an integer

def fold_of_a_literal : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c)),
  (apply (GIFold (G_ADD $d, 1, $c)))>;
//                          ^ error[bad-fold] name of a matched constant

def fold_of_a_fold : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c)),
  (apply (GIFold (G_ADD $d, (GIFold (G_XOR $c, $c)), $c)))>;
//                           ^ error[bad-fold] name of a matched constant

def fold_of_other_kind : GICombineRule<(defs root:$d),
  (match (G_FNEG $d, GISplat:$c)),
  (apply (GIFold (G_FNEG $d, $c)))>;
//                           ^ error[bad-fold] floating-point

def fold_of_a_sine : GICombineRule<(defs root:$d),
  (match (G_FSIN $d, GIFloatConstant:$c)),
  (apply (GIFold (G_FSIN $d, $c)))>;
//                ^ error[bad-fold] 'G_FSIN' cannot

def fold_with_flags : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c)),
  (apply (GIFold (G_ADD $d, $c, $c, (MIFlags NoSWrap))))>;
//                                  ^ error[bad-flags] no flags

def fold_in_match : GICombineRule<(defs root:$d),
  (match (GIFold (G_ABS $d, $x))),
//        ^ error[misplaced-pattern] only in an apply
  (apply "go();")>;

def resize_by_other : GICombineRule<(defs root:$d),
  (match (G_ZEXT $d, $x)),
  (apply (GIResize<G_TRUNC> $d, $x))>;
//        ^ error[bad-pattern] G_ZEXT, G_SEXT

def resize_in_match : GICombineRule<(defs root:$d),
  (match (GIResize<G_ZEXT> $d, $x)),
//        ^ error[misplaced-pattern] only in an apply
  (apply "go();")>;
