// The combiner's C++ file must include:
//   llvm/CodeGen/GlobalISel/LegalizerInfo.h

defvar DeclareGetSplat = [{
  auto GetSplat = [&](Register Reg) {
    std::optional<APInt> Splat;
    auto IsSame = [&](const Constant *Lane) {
      Splat = Splat.value_or(Lane->getUniqueInteger());
      return *Splat == Lane->getUniqueInteger();
    };
    return matchUnaryPredicate(MRI, Reg, IsSame) ? Splat : std::nullopt;
  };
}];

// A scalar constant needs no lambda.
def scalar_constant : GICombineRule<
  (defs root:$out, build_fn_matchinfo:$info),
  (match (G_UREM $out, $x, $c):$root, [{
    Register Out = ${out}.getReg();
    LLT Ty = MRI.getType(Out);
    if (!Ty.isScalar())
      return false;
    auto C =
        getIConstantVRegVal(getSrcRegIgnoringCopies(${c}.getReg(), MRI), MRI);
    if (!C || !C->isPowerOf2() || MF.getProperties().hasRegBankSelected())
      return false;
    ${info} = [=](MachineIRBuilder &B) {
      MachineIRBuilder MIB(*${root});
      Register Cst = MRI.createGenericVirtualRegister(Ty);
      B.buildConstant(Cst, *C - 1);
      MIB.buildAnd(Out, ${x}.getReg(), Cst);
    };
    return true;
  }]),
  (apply [{ Helper.applyBuildFn(*${root}, ${info}); }])>;

// C++ checks a literal again. The legalizer is asked about each new
// instruction.
def literal_and_use : GICombineRule<
  (defs root:$out),
  (match (G_XOR $not, $x, -1:$ones),
         (G_ABS $out, $not):$root, [{
    auto IsAllOnes = [](auto *Lane) { return Lane->isAllOnesValue(); };
    Register Not = ${not}.getReg();
    LLT Ty = MRI.getType(${out}.getReg());
    LLT EltTy = Ty.getScalarType();
    const LegalizerInfo *LI = MF.getSubtarget().getLegalizerInfo();
    if (!matchUnaryPredicate(MRI, ${ones}.getReg(), IsAllOnes) ||
        !MRI.hasOneNonDBGUse(Not) ||
        !MRI.hasOneNonDBGUse(getSrcRegIgnoringCopies(Not, MRI)) ||
        MF.getProperties().hasRegBankSelected())
      return false;
    if (MF.getProperties().hasLegalized()) {
      if (!LI->isLegalOrCustom({TargetOpcode::G_CONSTANT, {EltTy}}) ||
          (Ty.isVector() &&
           !LI->isLegal({TargetOpcode::G_BUILD_VECTOR, {Ty, EltTy}})) ||
          !LI->isLegal({TargetOpcode::G_ADD, {Ty}}) ||
          !LI->isLegal({TargetOpcode::G_SMAX, {Ty}}))
        return false;
    }
    return true;
  }]),
  (apply [{
    Register Out = ${out}.getReg();
    LLT Ty = MRI.getType(Out);
    MachineIRBuilder MIB(*${root});
    Register One = MRI.createGenericVirtualRegister(Ty);
    B.buildConstant(One, 1);
    auto Add = MIB.buildAdd(Ty, ${x}.getReg(), One);
    MIB.buildSMax(Out, Add, ${not}.getReg());
    ${root}->eraseFromParent();
  }])>;

// A splat is one number, which may have another width than the value.
def splat_amount : GICombineRule<
  (defs root:$out, build_fn_matchinfo:$info),
  (match (G_ROTL $out, $x, $n):$root, DeclareGetSplat # [{
    Register NReg = ${n}.getReg();
    Register Out = ${out}.getReg();
    unsigned Bits = MRI.getType(Out).getScalarSizeInBits();
    auto N = GetSplat(NReg);
    if (!N || N->uge(Bits) || N->isZero() ||
        MF.getProperties().hasRegBankSelected())
      return false;
    ${info} = [=](MachineIRBuilder &B) {
      MachineIRBuilder MIB(*${root});
      Register Cst = MRI.createGenericVirtualRegister(MRI.getType(NReg));
      B.buildConstant(Cst, Bits - *N);
      MIB.buildInstr(TargetOpcode::G_ROTR, {Out}, {${x}.getReg(), Cst});
    };
    return true;
  }]),
  (apply [{ Helper.applyBuildFn(*${root}, ${info}); }])>;

// Lanes that differ are tested and computed one by one.
def each_lane : GICombineRule<
  (defs root:$out, build_fn_matchinfo:$info),
  (match (G_OR $or, $x, $c),
         (G_XOR $out, $or, $y):$root, [{
    auto GetLanes = [&](Register Reg) {
      SmallVector<APInt> Lanes;
      auto Keep = [&](const Constant *Lane) {
        Lanes.push_back(Lane->getUniqueInteger());
        return true;
      };
      if (!matchUnaryPredicate(MRI, Reg, Keep))
        Lanes.clear();
      return Lanes;
    };
    Register X = ${x}.getReg();
    Register Out = ${out}.getReg();
    LLT Ty = MRI.getType(Out);
    SmallVector<APInt> C = GetLanes(${c}.getReg());
    if (C.empty())
      return false;
    for (unsigned I = 0; I != C.size(); ++I)
      if (C[I].isZero())
        return false;
    KnownBits KnownX =
        VT ? VT->getKnownBits(X) : KnownBits(Ty.getScalarSizeInBits());
    for (unsigned I = 0; I != C.size(); ++I)
      if (!C[I].isSubsetOf(KnownX.Zero))
        return false;
    if (MF.getProperties().hasRegBankSelected())
      return false;
    ${info} = [=](MachineIRBuilder &B) {
      MachineIRBuilder MIB(*${root});
      SmallVector<APInt> Vals;
      for (unsigned I = 0; I != C.size(); ++I)
        Vals.push_back(-C[I]);
      Register Cst = MRI.createGenericVirtualRegister(Ty);
      if (!all_equal(Vals)) {
        SmallVector<Register> Elts;
        for (const APInt &Op : Vals)
          Elts.push_back(B.buildConstant(Ty.getScalarType(), Op).getReg(0));
        MIB.buildBuildVector(Cst, Elts);
      } else {
        B.buildConstant(Cst, Vals[0]);
      }
      auto Sub = MIB.buildSub(Ty, X, Cst);
      MIB.buildXor(Out, Sub, ${y}.getReg());
    };
    return true;
  }]),
  (apply [{ Helper.applyBuildFn(*${root}, ${info}); }])>;

// Poison flags are kept only where the rule asks for them.
def flags_kept : GICombineRule<
  (defs root:$out),
  (match (G_FNEG $fneg, $y),
         (G_FSUB $out, $x, $fneg):$sub,
         [{ return !MF.getProperties().hasRegBankSelected(); }]),
  (apply [{
    uint32_t Flags = ${sub}->getFlags() &
                     ~(MachineInstr::FmNoNans | MachineInstr::FmNoInfs);
    MachineIRBuilder MIB(*${sub});
    MIB.buildFAdd(${out}.getReg(), ${x}.getReg(), ${y}.getReg(), Flags);
    ${sub}->eraseFromParent();
  }])>;

// The pass's builder may fold or reuse what this one builds.
def reusing : GICombineRule<
  (defs root:$out, build_fn_matchinfo:$info),
  (match (G_MUL $mul, $x, $a),
         (G_MUL $out, $mul, $b):$root, DeclareGetSplat # [{
    Register Out = ${out}.getReg();
    auto A = GetSplat(${a}.getReg());
    if (!A)
      return false;
    auto BCst = GetSplat(${b}.getReg());
    if (!BCst || MF.getProperties().hasRegBankSelected())
      return false;
    ${info} = [=](MachineIRBuilder &B) {
      auto Cst = B.buildConstant(MRI.getType(Out), *A * *BCst);
      B.buildMul(Out, ${x}.getReg(), Cst);
    };
    return true;
  }]),
  (apply [{ Helper.applyBuildFn(*${root}, ${info}); }])>;

// The author's C++ stands as it was written.
def own_predicate : GICombineRule<
  (defs root:$out),
  (match (G_UMIN $out, $x, $y):$min, [{
    unsigned Bits = MRI.getType(${out}.getReg()).getScalarSizeInBits();
    KnownBits KnownY = VT ? VT->getKnownBits(${y}.getReg()) : KnownBits(Bits);
    if (!KnownY.isNonNegative() || MF.getProperties().hasRegBankSelected())
      return false;
    return ${min}->getParent()->isEntryBlock(); // Only here.
    ;
  }]),
  (apply [{
    Register Out = ${out}.getReg();
    MachineIRBuilder MIB(*${min});
    auto Abs = MIB.buildAbs(MRI.getType(Out), ${x}.getReg());
    MIB.buildSMin(Out, Abs, ${y}.getReg());
    ${min}->eraseFromParent();
  }])>;

// A freeze hides a false hint, so a constant that replaces it must have none.
def frozen_float : GICombineRule<
  (defs root:$out),
  (match (G_FREEZE $out, $one), [{
    // A false hint makes a constant poison.
    auto HasNoHint = [&](Register Reg) {
      for (SmallVector<Register> Regs = {Reg}; !Regs.empty();) {
        MachineInstr *Def = MRI.getVRegDef(Regs.pop_back_val());
        if (isPreISelGenericOptimizationHint(Def->getOpcode()))
          return false;
        for (const MachineOperand &Op : Def->explicit_uses())
          if (Op.isReg())
            Regs.push_back(Op.getReg());
      }
      return true;
    };
    Register OneReg = ${one}.getReg();
    if (!MRI.getType(${out}.getReg()).isScalar())
      return false;
    const ConstantFP *One =
        getConstantFPVRegVal(getSrcRegIgnoringCopies(OneReg, MRI), MRI);
    return One && !One->getType()->isBFloatTy() &&
           !One->getType()->isPPC_FP128Ty() && HasNoHint(OneReg) &&
           One->isExactlyValue(APFloat(One->getValueAPF().getSemantics(),
                                       "1.0"));
  }]),
  (apply (GIReplaceReg $out, $one))>;
