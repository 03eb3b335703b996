// Helpers for planted.td. With -DPLANTED, each rule there has one fault.
#pragma once

#ifdef PLANTED
constexpr bool Planted = true;
#else
constexpr bool Planted = false;
#endif

inline std::optional<APInt> constantOf(Register R, const MachineRegisterInfo &MRI) {
  if (auto Value = getIConstantVRegVal(R, MRI))
    return Value;
  return getIConstantSplatVal(R, MRI);
}

inline unsigned widthOf(Register R, const MachineRegisterInfo &MRI) {
  return MRI.getType(R).getScalarSizeInBits();
}

inline Register operand(const MachineInstr &MI, unsigned Index) {
  return MI.getOperand(Index).getReg();
}

/// The amount of a shift, if that is a constant and in range.
inline std::optional<unsigned> amountOf(const MachineInstr &Shift, const MachineRegisterInfo &MRI) {
  auto Amount = constantOf(operand(Shift, 2), MRI);
  if (!Amount || Amount->uge(widthOf(operand(Shift, 0), MRI)))
    return std::nullopt;
  return Amount->getZExtValue();
}

inline bool matchRotate(MachineInstr &Or, const MachineRegisterInfo &MRI, BuildFnTy &Build) {
  MachineInstr *Left = getOpcodeDef(TargetOpcode::G_SHL, operand(Or, 1), MRI);
  MachineInstr *Right =
      getOpcodeDef(Planted ? TargetOpcode::G_ASHR : TargetOpcode::G_LSHR, operand(Or, 2), MRI);
  if (!Left || !Right || operand(*Left, 1) != operand(*Right, 1))
    return false;
  auto Up = amountOf(*Left, MRI), Down = amountOf(*Right, MRI);
  Register Result = operand(Or, 0);
  if (!Up || !Down || *Up + *Down != widthOf(Result, MRI))
    return false;
  Build = [=](MachineIRBuilder &B) {
    B.buildRotateLeft(Result, operand(*Left, 1), operand(*Left, 2));
  };
  return true;
}
