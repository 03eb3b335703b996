// Tests, and the names that are local to them.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def escapes : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not (G_ABS $inner):$x)),
  (apply (GIReplaceReg $d, $inner))>;
//                         ^ error[unknown-operand] not visible here

def escapes_to_a_sibling : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIAnyOf (G_ABS $v):$x, (GIHasOneUse $v))),
//                                                                ^ error[unknown-operand] not visible here
  (apply "go();")>;

def constant_only_inside : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIAllOf GISplat:$y), (GIEq $y, 0)),
//                                                       ^ error[operand-kind] not known to be a constant
  (apply "go();")>;

def unbound_subject : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not GIScalar:$z)),
//                                         ^ error[unknown-operand] $z
  (apply "go();")>;

def circle : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIAllOf (G_ABS $v):$u, (G_ABS $u):$w, (G_ABS $w):$v)),
//                                                                   ^ error[unreachable-pattern] no name that the match has bound
  (apply "go();")>;

def no_subject : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not (G_ABS $x))),
//                                ^ error[bad-pattern] not a test
  (apply "go();")>;

def bare_name : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not $x)),
//                                ^ error[bad-pattern] not a test
  (apply "go();")>;

def named_condition : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not (GIHasOneUse $x):$y)),
//                                                 ^ error[bad-operand] no result
  (apply "go();")>;

def two_under_not : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not GIScalar:$x, GIScalar:$y)),
//                           ^ error[operand-count] takes 1 test, not 2
  (apply "go();")>;

def no_cases : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIAnyOf)),
//                           ^ error[operand-count] at least 1
  (apply "go();")>;

def code_inside : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not "return true;")),
//                                ^ error[misplaced-pattern] C++ cannot
  (apply "go();")>;

def with_code : GICombinePatFrag<(outs), (ins $v), [(pattern "return ok(${v});")]>;
//                                                            ^ error[misplaced-pattern] C++ cannot
def code_through_a_fragment : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not (with_code $x))),
  (apply "go();")>;

def test_in_apply : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (COPY $d, $x), (not GIScalar:$x))>;
//                       ^ error[misplaced-pattern] only in a match

def test_as_operand : GICombineRule<(defs root:$d),
  (match (G_ABS $d, (GIAnyOf GIScalar:$x))),
//                   ^ error[misplaced-pattern] whole pattern
  (apply "go();")>;

def flags_of_an_input : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not (MIFlags NoSWrap):$x)),
//                                                  ^ error[operand-kind] matched instruction
  (apply "go();")>;

def flags_of_nothing : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not (MIFlags NoSWrap))),
//                                ^ error[bad-flags] no instruction
  (apply "go();")>;

def shape_of_an_immediate : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, $x, $n), (not (G_ABS $v):$n)),
//                                                  ^ error[operand-kind] cannot be both
  (apply "go();")>;

def predicate_of_a_register : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (not GIIntPred<"eq">:$x)),
//                                ^ error[operand-kind] holds a register
  (apply "go();")>;

def same_kind : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, $x, $n), (GISame $x, $n)),
//                                              ^ error[operand-kind] never the same
  (apply "go();")>;

def either_input : GICombinePatFrag<(outs root:$r), (ins $a),
  [(pattern (G_ABS $r, $a)), (pattern (G_IMPLICIT_DEF $r))]>;

def bound_in_one_case : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIAllOf (either_input $v):$x, (GIHasOneUse $v))),
//                                                                       ^ error[unbound-argument] not an operand
  (apply "go();")>;

def predicate_list : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, GIIntPred<"eq|oeq">, $x, $y)),
//                                 ^ error[bad-operand] 'oeq' is not
  (apply "go();")>;

def predicates_in_apply : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, $p, $x, $y)),
  (apply (G_ICMP $d, GIIntPred<"eq|ne">, $x, $y))>;
//                   ^ error[bad-operand] only in a match

def inverse_of_a_register : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, $p, $x, $y)),
  (apply (G_ICMP $d, (GIInverse $x), $x, $y))>;
//                              ^ error[operand-kind] is a register

def inverse_of_other_kind : GICombineRule<(defs root:$d),
  (match (G_FCMP $d, $p, $x, $y)),
  (apply (G_ICMP $d, (GIInverse $p), $x, $y))>;
//                              ^ error[operand-kind] floating-point predicate

def shared_by_one : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y):$mi),
  (apply (G_ADD $d, $y, $x, (MIFlags (GIShared $mi))))>;
//                                   ^ error[bad-flags] two or more

def shared_with_an_input : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y):$mi),
  (apply (G_ADD $d, $y, $x, (MIFlags (GIShared $mi, $x))))>;
//                                                  ^ error[unknown-operand] no flags

def let_as_subject : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, $p, $x, $y), (GILet $q, (GIInverse $p)), (not GIIntPred<"eq">:$q)),
//                                                                                 ^ error[bad-operand] $q stands for (GIInverse $p)
  (apply "go();")>;

def let_in_code : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GILet $n, (GIAdd $c, 1))),
  (apply "go(${n});")>;
//           ^ error[unknown-operand] not visible here

def let_of_a_test : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GISplat:$c), (GIAllOf (GILet $n, $c), (GINe $n, 0)), (GIEq $n, 1)),
//                                                                                 ^ error[unknown-operand] not visible here
  (apply "go();")>;

def local_name_in_code : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y), (GIAllOf (G_ABS $v):$x)),
  (apply "go(${v});")>;
//           ^ error[unknown-operand] not visible here
