// Misuse of the additions in Extensions.td.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def predicate_name : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, GIIntPred<"olt">, $a, $b)),
//                              ^ error[bad-operand] not an integer predicate
  (apply "go();")>;

def predicate_kind : GICombineRule<(defs root:$d),
  (match (G_FCMP $d, GIIntPred<"eq">, $a, $b)),
//                   ^ error[operand-kind] floating-point predicate
  (apply "go();")>;

def predicate_place : GICombineRule<(defs root:$d),
  (match (G_ADD $d, GIIntPred<"ne">, $b)),
//                  ^ error[operand-kind] holds a register
  (apply "go();")>;

def nested_with_result : GICombineRule<(defs root:$d),
  (match (G_ABS $d, (G_ABS $t, $x))),
//                             ^ error[operand-count] when nested
  (apply "go();")>;

def nested_two_results : GICombineRule<(defs root:$d),
  (match (G_ABS $d, (G_UDIVREM $a, $b))),
//                   ^ error[bad-operand] cannot be nested
  (apply "go();")>;

def nested_untyped : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (G_TRUNC $d, (G_ZEXT $x)))>;
//                     ^ error[cannot-infer-type] the result of G_ZEXT

def not_constant : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $c)),
  (apply (G_SUB $d, $x, (GINeg $c)))>;
//                             ^ error[operand-kind] not known to be a constant

def constant_in_apply : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (G_SUB $d, $x, GIConstant))>;
//                      ^ error[bad-operand] only in a match

def expression_in_match : GICombineRule<(defs root:$d),
  (match (G_ADD $d, GIConstant:$a, (GINeg $a))),
//                                 ^ error[bad-operand] cannot match an expression
  (apply "go();")>;

def operator_arity : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstant:$c)),
  (apply (G_SUB $d, $x, (GIAdd $c)))>;
//                      ^ error[operand-count] takes 2 operands

def width_of_number : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstant:$c), (GIUlt $c, (GIWidthOf 8))),
//                                                            ^ error[operand-kind] takes a name
  (apply "go();")>;

def instruction_in_expression : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstant:$c)),
  (apply (G_SUB $d, $x, (GINeg (G_ABS $c))))>;
//                              ^ error[operand-kind] an integer or an expression

def condition_unbound : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x), (GIHasOneUse $y)),
//                                    ^ error[unknown-operand] $y
  (apply "go();")>;

def condition_on_immediate : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, $x, $n), (GINonNegative $n)),
//                                                 ^ error[operand-kind] is an immediate
  (apply "go();")>;

def mask_arity : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x), (GIMaskIsZero $x)),
//                       ^ error[operand-count] takes 2
  (apply "go();")>;

def float_text : GICombineRule<(defs root:$d),
  (match (G_FADD $d, $x, GIFloat<"one">)),
//                       ^ error[bad-operand] not a number
  (apply "go();")>;

def float_place : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, $x, GIFloat<"1.0">)),
//                             ^ error[operand-kind] holds an immediate
  (apply "go();")>;

def pointer_size : GICombineRule<(defs root:$d),
  (match (G_FREEZE $d, GIPointerType<0, 0>:$x)),
//                     ^ error[bad-type] no pointer
  (apply "go();")>;

def shape : GICombineRule<(defs root:$d),
  (match (G_BUILD_VECTOR GIScalar:$d, $a, $b)),
//                                ^ warning[never-fires] needs a vector
  (apply "go();")>;

def wider : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x), (GIWiderThan $d, $x)),
//                       ^ warning[never-fires] one type
  (apply "go();")>;

def legal_code : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply "go();")>, GIOnlyIfLegal;
//        ^ error[bad-rule] cannot see
