// Two sets of rules that differ in each way once. Every case has opcodes of its own.
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"

class Rule<dag m, dag a> : GICombineRule<(defs root:$d), m, a>;

// Both sides have these.
def copy : Rule<(match (COPY $d, $x)), (apply (GIReplaceReg $d, $x))>;
def swap_swap : Rule<(match (G_BSWAP $d, (G_BSWAP $x))), (apply (GIReplaceReg $d, $x))>;
def needs_flag : Rule<(match (G_TRUNC $d, (G_SHL $x, $y, (MIFlags NoUWrap)))), (apply (G_TRUNC $d, $x))>;

// These reach the same code in one step and in two.
def min_at_once : Rule<(match (G_UMIN $d, $x, $x)), (apply (GIReplaceReg $d, $x))>;
def min_by_copy : Rule<(match (G_UMIN $d, $x, $x)), (apply (COPY $d, $x))>;

def lost : Rule<(match (G_OR $d, $x, 0)), (apply (GIReplaceReg $d, $x))>;
def gained : Rule<(match (G_XOR $d, $x, 0)), (apply (GIReplaceReg $d, $x))>;

def by_add : Rule<(match (G_MUL $d, $x, 2)), (apply (G_ADD $d, $x, $x))>;
def by_shift : Rule<(match (G_MUL $d, $x, 2)), (apply (G_SHL $d, $x, (GITypeOf<"$x"> 1)))>;

def with_flag : Rule<(match (G_ROTL $d, $x, $y)), (apply (G_SHL $d, $x, $y, (MIFlags NoUWrap)))>;
def no_flag : Rule<(match (G_ROTL $d, $x, $y)), (apply (G_SHL $d, $x, $y))>;

def left_first : Rule<(match (G_SMAX $d, $x, $y):$mi), (apply [{
  LLT Type = MRI.getType(${d}.getReg());
  auto Left = B.buildAbs(Type, ${x}), Right = B.buildFreeze(Type, ${y});
  B.buildSMin(${d}, Left, Right);
  ${mi}->eraseFromParent();
}])>;
def right_first : Rule<(match (G_SMAX $d, $x, $y):$mi), (apply [{
  LLT Type = MRI.getType(${d}.getReg());
  auto Right = B.buildFreeze(Type, ${y}), Left = B.buildAbs(Type, ${x});
  B.buildSMin(${d}, Left, Right);
  ${mi}->eraseFromParent();
}])>;

def reuses : Rule<(match (G_UREM $d, $x, 8)), (apply (G_AND $d, $x, 7))>;
def defines_again : Rule<(match (G_UREM $d, $x, 8):$mi), (apply [{
  MachineIRBuilder Plain(*${mi});
  B.buildAnd(${d}, ${x}, Plain.buildConstant(MRI.getType(${d}.getReg()), 7));
  ${mi}->eraseFromParent();
}])>;

def endless : Rule<(match (G_UMULH $d, $x, $y)), (apply (G_UMULH $d, $y, $x))>;
def crashes : Rule<(match (G_CTPOP $d, $x)), (apply [{ (void)${x}.getImm(); }])>;
def idle : Rule<(match (G_CTLZ $d, $x), [{ return false; }]), (apply (G_CTTZ $d, $x))>;

def shared : GICombineGroup<[copy, swap_swap, needs_flag]>;
def Old : GICombiner<"OldImpl",
  [shared, min_at_once, lost, by_add, with_flag, left_first, reuses, crashes]>;
def New : GICombiner<"NewImpl",
  [shared, min_by_copy, gained, by_shift, no_flag, right_first, defines_again, endless, idle]>;
