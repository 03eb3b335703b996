// PatFrags, and their uses.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

def redefines : GICombinePatFrag<(outs root:$r), (ins $x), [
  (pattern (G_ABS $r, $x), (G_ABS $x, $y))]>;
//                                ^ error[redefinition] is an input

def two_results : GICombinePatFrag<(outs root:$r), (ins), [
  (pattern (G_UDIVREM $r, $s, $a, $b))]>;
//                    ^ error[bad-fragment] only result

def itself : GICombinePatFrag<(outs root:$r), (ins), [
  (pattern (G_ABS $r, $x)),
  (pattern (G_ABS $r, $x), (itself $x))]>;
//                          ^ error[pattern-cycle] contains itself

def type_of_number : GICombinePatFrag<(outs root:$r), (ins gi_imm:$n), [
  (pattern (G_ABS $r, GITypeOf<"$n">:$x))]>;
//                              ^ error[operand-kind] has no type

def sometimes : GICombinePatFrag<(outs root:$r), (ins $x), [
  (pattern (G_ABS $r, $x)),
  (pattern (G_IMPLICIT_DEF $r))]>;

def plus : GICombinePatFrag<(outs root:$r), (ins gi_imm:$n), [
  (pattern (G_ADD $r, $x, $n)),
  (pattern (G_ADD $r, $n, $x))]>;

def compare : GICombinePatFrag<(outs root:$r), (ins gi_imm:$p), [
  (pattern (G_ICMP $r, $p, $a, $b))]>;

def typed : GICombinePatFrag<(outs root:$r), (ins), [
  (pattern (G_ABS i32:$r, $x)),
  (pattern (G_ABS i64:$r, $x))]>;

def unbound : GICombineRule<(defs root:$d),
  (match (sometimes $d, $y)),
//                      ^ error[unbound-argument] $y
  (apply "go();")>;

def name_for_number : GICombineRule<(defs root:$d),
  (match (plus $d, $y)),
//                 ^ error[operand-kind] gi_imm
  (apply "go();")>;

def number_for_predicate : GICombineRule<(defs root:$d),
  (match (compare $d, 32)),
//                    ^ error[operand-kind] integer predicate
  (apply "go();")>;

def in_apply : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x)),
  (apply (sometimes $d, $x))>;
//        ^ error[misplaced-pattern] only in a match

let MaxPermutations = 3 in
def many : GICombineRule<(defs root:$d),
//  ^ error[too-many-alternatives] has 4
  (match (G_MUL $d, (plus 1), (plus 2))), (apply "go();")>;

// A broken PatFrag is no error of its user, and one alternative that cannot match is none at all.
def uses_broken : GICombineRule<(defs root:$d),
  (match (redefines $d, $y)),
  (apply "go();")>;

def one_of_two : GICombineRule<(defs root:$d),
  (match (typed i32:$d)),
  (apply "go();")>;

// The name of an instruction can be passed on to C++, and to nothing else.
def asks : GICombinePatFrag<(outs), (ins $mi), [(pattern "return ok(*${mi});")]>;

def passes_instruction : GICombineRule<(defs root:$d),
  (match (wip_match_opcode G_ABS):$d, (asks $d)),
  (apply "go();")>;

def builds_from_instruction : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x):$mi, (asks $mi)),
  (apply (COPY $d, $mi))>;
//                 ^ error[operand-kind] names an instruction
