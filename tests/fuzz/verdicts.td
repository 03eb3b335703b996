// Rules in C++, each of which tries one part of how `verify --run` reaches a verdict.
include "gicomb/Prelude.td"

// It is wrong in three ways: by a flag, for vectors, and for wide types.
def three_faults : GICombineRule<(defs root:$d), (combine (G_SUB $d, $x, $y):$mi, [{
  LLT Type = MRI.getType(${d}.getReg());
  bool IsWide = Type.getScalarSizeInBits() > 64;
  if (IsWide && Type.isVector()) return false;
  auto Not = B.buildNot(Type, ${y});
  auto Sum = B.buildAdd(Type, ${x}, Not, ${mi}->getFlags() & MachineInstr::NoUWrap);
  B.buildAdd(${d}, Sum, B.buildConstant(Type, IsWide || Type.isVector() ? 0 : 1));
  ${mi}->eraseFromParent();
  return true;
}])>;

// The first is right, and takes every input of the second, which is wrong.
def hides : GICombineRule<(defs root:$d), (match (G_UMIN $d, $x, $x)), (apply (COPY $d, $x))>;
def hidden : GICombineRule<(defs root:$d), (match (G_UMIN $d, $x, $x)),
  (apply (G_BITREVERSE $d, $x))>;

// The first is right, and builds what the second crashes on.
def feeds : GICombineRule<(defs root:$d), (match (G_SMAX $d, $x, $x)), (apply (G_SMIN $d, $x, $x))>;
def crashes : GICombineRule<(defs root:$d), (combine (G_SMIN $d, $x, $x), [{ __builtin_trap(); }])>;

// It could build any value at all.
def only_undefined : GICombineRule<(defs root:$d),
  (match (G_IMPLICIT_DEF $u), (G_BITREVERSE $d, $u)), (apply (G_CONSTANT $d, 1))>;

// It is right for scalars, and for vectors builds an opcode that has no model.
def half_judged : GICombineRule<(defs root:$d), (combine (G_UMAX $d, $x, $x):$mi, [{
  if (MRI.getType(${d}.getReg()).isVector())
    B.buildInstr(TargetOpcode::G_SDIVFIX, {${d}}, {${x}, ${x}}).addImm(0);
  else
    B.buildCopy(${d}, ${x});
  ${mi}->eraseFromParent();
  return true;
}])>;

// It loads again where the extension is, whatever was stored since.
def sinks_load : GICombineRule<(defs root:$d), (combine (G_ZEXT $d, $x):$mi, [{
  auto *Load = dyn_cast<GLoad>(MRI.getVRegDef(${x}.getReg()));
  if (!Load || !Load->isSimple() || !MRI.getType(${d}.getReg()).isScalar()) return false;
  B.buildLoadInstr(TargetOpcode::G_ZEXTLOAD, ${d}, Load->getPointerReg(), Load->getMMO());
  ${mi}->eraseFromParent();
  return true;
}])>;

// It fires only once registers have banks, and makes a register that has none.
def forgets_bank : GICombineRule<(defs root:$d), (combine (G_CTPOP $d, $x):$mi, [{
  if (!MRI.getRegBankOrNull(${x}.getReg()) || MRI.getVRegDef(${x}.getReg())->isCopy()) return false;
  B.buildCTPOP(${d}, B.buildCopy(MRI.getType(${x}.getReg()), ${x}));
  ${mi}->eraseFromParent();
  return true;
}])>;

def C : GICombiner<"CImpl", [
  three_faults, hides, hidden, feeds, crashes, only_undefined, half_judged, sinks_load, forgets_bank
]>;
