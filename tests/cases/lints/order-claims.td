// The second of each pair is tried first. That is reported by default if it changes a result.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class Rule<dag match_, dag apply_> : GICombineRule<(defs root:$d), match_, apply_>;

// gicomb: ignore-file[uncovered-commute, prefer-pattern]

def by_one : Rule<(match (G_MUL $d, $x, 1)), (apply (GIReplaceReg $d, $x))>;
def other_code : Rule< // <- rule-order: in the listed order, it would be %v1
  (match (G_MUL $d, (G_ABS $x), GIConstant:$c)), (apply (G_UMAX $d, $x, $c))>;

def plain : Rule<(match (G_SHL $d, $x, $y)), (apply (G_LSHR $d, $x, $y))>;
def other_flags : Rule< // <- rule-order: exact G_LSHR
  (match (G_SHL $d, $x, $x)), (apply (G_LSHR $d, $x, $x, (MIFlags IsExact)))>;

def copies : Rule<(match (G_OR $d, $x, 0)), (apply (COPY $d, $x))>;
def same_value : Rule< // <- (rule-order): not known
  (match (G_ABS $t, $x), (G_OR $d, $t, 0)), (apply (GIReplaceReg $d, $t))>;

def in_order : Rule<(match (G_UMIN $d, $x, $y)), (apply (G_SMIN $d, $x, $y))>;
def commuted : Rule< // <- (rule-order)
  (match (G_ABS $t, $x), (G_UMIN $d, $t, $y)), (apply (G_SMIN $d, $y, $t))>;

// The results differ only until a third rule has run.
def in_two_steps : Rule<(match (G_UDIV $d, $x, $y)), (apply (G_UREM $d, $x, $y))>;
def in_one_step : Rule< // <- (rule-order)
  (match (G_UDIV $d, $x, $x)), (apply (G_CONSTANT $d, 0))>;
def second_step : Rule<(match (G_UREM $d, $x, $x)), (apply (G_CONSTANT $d, 0))>;

// The third rule may do the same in C++.
def to_code : Rule<(match (G_SDIV $d, $x, $y)), (apply (G_SREM $d, $x, $y))>;
def past_code : Rule< // <- (rule-order)
  (match (G_SDIV $d, $x, $x)), (apply (G_CONSTANT $d, 0))>;
def unknown_step : Rule<(match (G_SREM $d, $x, $y)), (apply [{ return fold(${d}); }])>;

// C++ that sees only the input may take it from both rules, but does not undo their difference.
def asked : GICombineRule<(defs root:$mi),
  (match (wip_match_opcode G_XOR):$mi, [{ return ok(); }]), (apply [{ go(); }])>;
def general : Rule<(match (G_XOR $d, $x, $y)), (apply (G_SMAX $d, $x, $y))>;
def special : Rule< // <- rule-order: takes the input first: 'asked'
  (match (G_XOR $d, $x, $x)), (apply (G_CONSTANT $d, 0))>;

def unguarded : Rule<(match (G_ROTL $d, $x, $y)), (apply (COPY $d, $y))>;
def guarded : Rule< // <- (rule-order)
  (match (G_ROTL $d, $x, $x), [{ return ok(); }]), (apply (G_CONSTANT $d, 0))>;

def starved : Rule<(match (G_ROTR $d, $x, 0)), (apply (COPY $d, $x))>;
def takes_all : GICombineRule< // <- rule-order: 'starved' never fires on G_ROTR
  (defs root:$mi), (match (wip_match_opcode G_ROTR):$mi), (apply [{ lower(*${mi}); }])>;

def keeps_some : Rule<(match (G_ASHR $d, $x, $y)), (apply [{ one(${d}); }])>;
def takes_some : Rule< // <- (rule-order)
  (match (G_ASHR $d, $x, $x)), (apply [{ other(${d}); }])>;

// It may be that no subtarget has both.
def Has : Predicate<"Subtarget->has()">;
def Lacks : Predicate<"!Subtarget->has()">;
let Predicates = [Has] in def with : Rule<(match (G_AND $d, $x, $y)), (apply (COPY $d, $y))>;
let Predicates = [Lacks] in def without : Rule< // <- (rule-order)
  (match (G_AND $d, $x, $x)), (apply (G_CONSTANT $d, 0))>;

def anywhere : Rule<(match (G_ADD $d, $x, $y)), (apply (COPY $d, $y))>;
let Predicates = [Has] in def somewhere : Rule< // <- rule-order
  (match (G_ADD $d, $x, $x)), (apply (G_CONSTANT $d, 0))>;

def C : GICombiner<"CImpl", [
  by_one, other_code, plain, other_flags, copies, same_value, in_order, commuted,
  in_two_steps, in_one_step, second_step, to_code, past_code, unknown_step, asked, general, special,
  unguarded, guarded, starved, takes_all, keeps_some, takes_some, with, without, anywhere,
  somewhere]>;
