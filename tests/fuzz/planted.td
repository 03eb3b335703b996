// Rules in C++ that are right. With -DPLANTED, each has the fault that its comment names.
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"

// It keeps nsw where the factor is the sign bit.
def mul_by_power : GICombineRule<
  (defs root:$d),
  (combine (G_MUL $d, $x, $c):$mi, [{
    auto C = constantOf(${c}.getReg(), MRI);
    if (!C || !C->isPowerOf2()) return false;
    uint32_t Flags = ${mi}->getFlags();
    if (!Planted && C->isSignMask()) Flags &= ~MachineInstr::NoSWrap;
    B.buildShl(${d}, ${x}, B.buildConstant(MRI.getType(${d}.getReg()), C->logBase2()), Flags);
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It shifts where the division is not exact.
def sdiv_by_power : GICombineRule<
  (defs root:$d),
  (combine (G_SDIV $d, $x, $c):$mi, [{
    auto C = constantOf(${c}.getReg(), MRI);
    if (!C || !C->isPowerOf2() || C->isNegative()) return false;
    if (!Planted && !${mi}->getFlag(MachineInstr::IsExact)) return false;
    B.buildAShr(${d}, ${x}, B.buildConstant(MRI.getType(${d}.getReg()), C->logBase2()));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// Its mask is cut to 64 bits.
def urem_by_power : GICombineRule<
  (defs root:$d),
  (combine (G_UREM $d, $x, $c):$mi, [{
    auto C = constantOf(${c}.getReg(), MRI);
    if (!C || !C->isPowerOf2()) return false;
    APInt Mask = *C - 1;
    if (Planted) Mask = Mask.zextOrTrunc(64).zextOrTrunc(C->getBitWidth());
    B.buildAnd(${d}, ${x}, B.buildConstant(MRI.getType(${d}.getReg()), Mask));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It keeps nuw on the addition.
def sub_constant : GICombineRule<
  (defs root:$d),
  (combine (G_SUB $d, $x, $c):$mi, [{
    auto C = constantOf(${c}.getReg(), MRI);
    if (!C) return false;
    uint32_t Flags = Planted ? ${mi}->getFlags() & MachineInstr::NoUWrap : 0;
    B.buildAdd(${d}, ${x}, B.buildConstant(MRI.getType(${d}.getReg()), -*C), Flags);
    ${mi}->eraseFromParent();
    return true;
  }])>;

// A total of exactly the width passes for one in range.
def shift_twice : GICombineRule<
  (defs root:$d),
  (combine (G_LSHR $t, $x, $a):$inner, (G_LSHR $d, $t, $b):$mi, [{
    auto First = amountOf(*${inner}, MRI), Second = amountOf(*${mi}, MRI);
    if (!First || !Second) return false;
    unsigned Total = *First + *Second, Width = widthOf(${d}.getReg(), MRI);
    if (Planted ? Total > Width : Total >= Width) B.buildConstant(${d}, 0);
    else B.buildLShr(${d}, ${x}, B.buildConstant(MRI.getType(${b}.getReg()), Total));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It extends from one bit too few.
def shift_pair_to_extension : GICombineRule<
  (defs root:$d),
  (combine (G_SHL $t, $x, $a):$inner, (G_ASHR $d, $t, $b):$mi, [{
    auto Up = amountOf(*${inner}, MRI), Down = amountOf(*${mi}, MRI);
    unsigned Width = widthOf(${d}.getReg(), MRI);
    if (!Up || Up != Down || *Up == 0 || *Up + 1 >= Width) return false;
    B.buildSExtInReg(${d}, ${x}, Width - *Up - Planted);
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It takes nsw for nuw.
def zext_of_trunc : GICombineRule<
  (defs root:$d),
  (combine (G_TRUNC $t, $x):$inner, (G_ZEXT $d, $t):$mi, [{
    if (MRI.getType(${x}.getReg()) != MRI.getType(${d}.getReg())) return false;
    if (!${inner}->getFlag(Planted ? MachineInstr::NoSWrap : MachineInstr::NoUWrap)) return false;
    B.buildCopy(${d}, ${x});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It makes the wrong extension.
def sext_of_zext : GICombineRule<
  (defs root:$d),
  (combine (G_ZEXT $t, $x), (G_SEXT $d, $t):$mi, [{
    B.buildInstr(Planted ? TargetOpcode::G_SEXT : TargetOpcode::G_ZEXT, {${d}}, {${x}});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It does not freeze the arm, whose poison the select would hide.
def select_to_and : GICombineRule<
  (defs root:$d),
  (combine (G_SELECT $d, $c, $x, 0):$mi, [{
    LLT Type = MRI.getType(${d}.getReg());
    if (Type != MRI.getType(${c}.getReg()) || Type.getScalarSizeInBits() != 1) return false;
    B.buildAnd(${d}, ${c}, Planted ? ${x}.getReg() : B.buildFreeze(Type, ${x}).getReg(0));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It steps past the greatest signed value.
def compare_strictly : GICombineRule<
  (defs root:$d),
  (combine (G_ICMP $d, $p, $x, $c):$mi, [{
    auto C = constantOf(${c}.getReg(), MRI);
    LLT Type = MRI.getType(${x}.getReg());
    if (!C || Type.getScalarType().isPointer() || ${p}.getPredicate() != CmpInst::ICMP_SLE) return false;
    if (Planted ? C->isMaxValue() : C->isMaxSignedValue()) return false;
    B.buildICmp(CmpInst::ICMP_SLT, ${d}, ${x}, B.buildConstant(Type, *C + 1));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It changes a comparison that has another use.
def not_of_compare : GICombineRule<
  (defs root:$d),
  (combine (G_ICMP $t, $p, $x, $y):$inner, (G_XOR $d, $t, -1):$mi, [{
    if (widthOf(${d}.getReg(), MRI) != 1) return false;
    if (!Planted && !MRI.hasOneNonDBGUse(${t}.getReg())) return false;
    Observer.changingInstr(*${inner});
    ${p}.setPredicate(CmpInst::getInversePredicate(CmpInst::Predicate(${p}.getPredicate())));
    Observer.changedInstr(*${inner});
    B.buildCopy(${d}, ${t});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It takes the width of a whole vector for that of a lane.
def count_of_zext : GICombineRule<
  (defs root:$d),
  (combine (G_ZEXT $t, $x), (G_CTLZ $d, $t):$mi, [{
    LLT Wide = MRI.getType(${d}.getReg()), Narrow = MRI.getType(${x}.getReg());
    unsigned More = Planted ? Wide.getSizeInBits() - Narrow.getSizeInBits()
                            : Wide.getScalarSizeInBits() - Narrow.getScalarSizeInBits();
    auto Count = B.buildZExt(Wide, B.buildCTLZ(Narrow, ${x}));
    B.buildAdd(${d}, Count, B.buildConstant(Wide, APInt(64, More).zextOrTrunc(Wide.getScalarSizeInBits())));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It masks the amount, although the width may be no power of 2.
def rotate_modulo : GICombineRule<
  (defs root:$d),
  (combine (G_ROTR $d, $x, $c):$mi, [{
    auto C = constantOf(${c}.getReg(), MRI);
    unsigned Width = widthOf(${d}.getReg(), MRI);
    if (!C || C->ult(Width)) return false;
    uint64_t By = Planted ? C->getLoBits(1 + Log2_32(Width)).getZExtValue() & (Width - 1) : C->urem(Width);
    B.buildRotateRight(${d}, ${x}, B.buildConstant(MRI.getType(${c}.getReg()), APInt(C->getBitWidth(), By)));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It drops +0.0, which turns -0.0 into +0.0.
def add_zero_float : GICombineRule<
  (defs root:$d),
  (combine (G_FADD $d, $x, $c):$mi, [{
    auto C = getFConstantVRegValWithLookThrough(${c}.getReg(), MRI);
    if (!C || !C->Value.isZero()) return false;
    if (!Planted && !C->Value.isNegative() && !${mi}->getFlag(MachineInstr::FmNsz)) return false;
    B.buildCopy(${d}, ${x});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It forgets NaN.
def compare_with_itself : GICombineRule<
  (defs root:$d),
  (combine (G_FCMP $d, $p, $x, $x):$mi, [{
    if (widthOf(${d}.getReg(), MRI) != 1) return false;
    if (${p}.getPredicate() != (Planted ? CmpInst::FCMP_OEQ : CmpInst::FCMP_UEQ)) return false;
    B.buildConstant(${d}, -1);
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It divides by the arm that is not chosen, which may be 0.
def divide_in_both_arms : GICombineRule<
  (defs root:$d),
  (combine (G_SELECT $t, $c, $a, $b), (G_UDIV $d, $x, $t):$mi, [{
    auto A = constantOf(${a}.getReg(), MRI), Other = constantOf(${b}.getReg(), MRI);
    if (!A || A->isZero() || (!Planted && (!Other || Other->isZero()))) return false;
    LLT Type = MRI.getType(${d}.getReg());
    B.buildSelect(${d}, ${c}, B.buildInstr(TargetOpcode::G_UDIV, {Type}, {${x}, ${a}}),
                  B.buildInstr(TargetOpcode::G_UDIV, {Type}, {${x}, ${b}}));
    ${mi}->eraseFromParent();
    return true;
  }])>;

// A shift of frozen values can still be poison.
def freeze_of_shift : GICombineRule<
  (defs root:$d),
  (combine (G_FREEZE $f, $x), (G_SHL $t, $f, $c):$inner, (G_FREEZE $d, $t):$mi, [{
    if (!amountOf(*${inner}, MRI) || (!Planted && ${inner}->getFlags())) return false;
    B.buildCopy(${d}, ${t});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It reads the second vector at the mask's own index.
def lane_of_shuffle : GICombineRule<
  (defs root:$d),
  (combine (G_SHUFFLE_VECTOR $t, $a, $b, $m), (G_EXTRACT_VECTOR_ELT $d, $t, $i):$mi, [{
    auto Index = constantOf(${i}.getReg(), MRI);
    ArrayRef<int> Mask = ${m}.getShuffleMask();
    if (!Index || Index->uge(Mask.size()) || Mask[Index->getZExtValue()] < 0) return false;
    int Lane = Mask[Index->getZExtValue()], Lanes = MRI.getType(${a}.getReg()).getNumElements();
    auto At = B.buildConstant(MRI.getType(${i}.getReg()), Planted ? Lane : Lane % Lanes);
    B.buildExtractVectorElement(${d}, Lane < Lanes ? ${a} : ${b}, At);
    ${mi}->eraseFromParent();
    return true;
  }])>;

// At 2 bits, the constant 2 is -2.
def overflow_by_two : GICombineRule<
  (defs root:$d),
  (combine (G_SMULO $d, $o, $x, $c):$mi, [{
    auto C = constantOf(${c}.getReg(), MRI);
    if (!C || *C != 2 || (!Planted && C->getBitWidth() <= 2)) return false;
    auto Frozen = B.buildFreeze(MRI.getType(${x}.getReg()), ${x});
    B.buildSAddo(${d}, ${o}, Frozen, Frozen);
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It narrows a volatile load.
def narrow_load : GICombineRule<
  (defs root:$d),
  (combine (G_TRUNC $d, $t):$mi, [{
    auto *Load = getOpcodeDef<GLoad>(${t}.getReg(), MRI);
    LLT Type = MRI.getType(${d}.getReg());
    if (!Load || !Type.isScalar() || !Type.isByteSized()) return false;
    if (!MRI.hasOneNonDBGUse(Load->getDstReg()) || Load->getDstReg() != ${t}.getReg()) return false;
    if (!Planted && !Load->isSimple()) return false;
    B.setInstr(*Load);
    B.buildLoad(${d}, Load->getPointerReg(), *B.getMF().getMachineMemOperand(&Load->getMMO(), 0, Type));
    ${mi}->eraseFromParent();
    Load->eraseFromParent();
    return true;
  }])>;

// It compares the bounds as unsigned.
def min_of_max : GICombineRule<
  (defs root:$d),
  (combine (G_SMAX $t, $x, $a), (G_SMIN $d, $t, $b):$mi, [{
    auto Low = constantOf(${a}.getReg(), MRI), High = constantOf(${b}.getReg(), MRI);
    if (!Low || !High || !(Planted ? High->ule(*Low) : High->sle(*Low))) return false;
    B.buildCopy(${d}, ${b});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It makes an extension to the same width, which is invalid MIR.
def swap_twice : GICombineRule<
  (defs root:$d),
  (combine (G_BSWAP $t, $x), (G_BSWAP $d, $t):$mi, [{
    bool Extends = Planted && widthOf(${d}.getReg(), MRI) == 16;
    B.buildInstr(Extends ? TargetOpcode::G_ANYEXT : TargetOpcode::COPY, {${d}}, {${x}});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It crashes where the operand is anything else.
def abs_of_abs : GICombineRule<
  (defs root:$d),
  (combine (G_ABS $d, $x):$mi, [{
    MachineInstr *Inner = getOpcodeDef(TargetOpcode::G_ABS, ${x}.getReg(), MRI);
    if (!Planted && !Inner) return false;
    if (Inner->getNumOperands() != 2) return false;
    B.buildCopy(${d}, ${x});
    ${mi}->eraseFromParent();
    return true;
  }])>;

// It swaps two constants for ever.
def umax_constant_right : GICombineRule<
  (defs root:$d),
  (combine (G_UMAX $d, $x, $y):$mi, [{
    if (!constantOf(${x}.getReg(), MRI) || (!Planted && constantOf(${y}.getReg(), MRI))) return false;
    Observer.changingInstr(*${mi});
    Register Left = ${x}.getReg();
    ${x}.setReg(${y}.getReg());
    ${y}.setReg(Left);
    Observer.changedInstr(*${mi});
    return true;
  }])>;

// It takes an arithmetic shift for a logical one.
def shifts_to_rotate : GICombineRule<
  (defs root:$root, build_fn_matchinfo:$build),
  (match (wip_match_opcode G_OR):$root, [{ return matchRotate(*${root}, MRI, ${build}); }]),
  (apply [{ Helper.applyBuildFn(*${root}, ${build}); }])>;

// It keeps the outer mask, and not what the two have in common.
def mask_twice : GICombineRule<
  (defs root:$root, build_fn_matchinfo:$build),
  (match (wip_match_opcode G_AND):$root, [{
    Register Result = operand(*${root}, 0), X;
    int64_t Inner, Outer;
    if (widthOf(Result, MRI) > 64 ||
        !mi_match(Result, MRI, m_GAnd(m_GAnd(m_Reg(X), m_ICst(Inner)), m_ICst(Outer))))
      return false;
    LLT Type = MRI.getType(Result);
    ${build} = [=](MachineIRBuilder &B) {
      B.buildAnd(Result, X, B.buildConstant(Type, Planted ? Outer : Inner & Outer));
    };
    return true;
  }]),
  (apply [{ Helper.applyBuildFn(*${root}, ${build}); }])>;

def C : GICombiner<"CImpl", [
  mul_by_power, sdiv_by_power, urem_by_power, sub_constant, shift_twice,
  shift_pair_to_extension, zext_of_trunc, sext_of_zext, select_to_and, compare_strictly,
  not_of_compare, count_of_zext, rotate_modulo, add_zero_float, compare_with_itself,
  divide_in_both_arms, freeze_of_shift, lane_of_shuffle, overflow_by_two, narrow_load,
  min_of_max, swap_twice, abs_of_abs, umax_constant_right, shifts_to_rotate, mask_twice
]>;
