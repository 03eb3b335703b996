// All that a rule file needs where LLVM's own .td files are not at hand: the rule classes, value
// types, flags, and the generic opcodes of LLVM 18 to 23. No Target record is needed.
//
//   include "gicomb/Prelude.td"
//
// Use it instead of LLVM's Target.td and Combine.td, never beside them. The names and fields that
// it declares are LLVM's interface: they are spelt as there and mean the same, so that a rule moves
// between the two unchanged. Names that start with `_` are private to this file.
//
// The matcher of a rule compiles with each release of LLVM that has the rule's opcodes and flags.

#ifndef GICOMB_PRELUDE_TD
#define GICOMB_PRELUDE_TD

// ---- Value types --------------------------------------------------------------------------------

class ValueType<int width> {
  int Size = width;
  bit isInteger = false;
  bit isFP = false;
  bit isVector = false;
  bit isScalable = false;
  bit isOverloaded = false;
  int nElem = 1;
  ValueType ElementType = ?;
}

// For example: def p0 : PtrValueType<i64, 0>;
class PtrValueType<ValueType address, int space> : ValueType<address.Size> {
  int AddrSpace = space;
}

let isInteger = true in {
  def i1 : ValueType<1>;
  def i2 : ValueType<2>;
  def i4 : ValueType<4>;
  def i8 : ValueType<8>;
  def i16 : ValueType<16>;
  def i32 : ValueType<32>;
  def i64 : ValueType<64>;
  def i128 : ValueType<128>;
}

let isFP = true in {
  def bf16 : ValueType<16>;
  def f16 : ValueType<16>;
  def f32 : ValueType<32>;
  def f64 : ValueType<64>;
  def f80 : ValueType<80>;
  def f128 : ValueType<128>;
  def ppcf128 : ValueType<128>;
}

class _Vector<int lanes, ValueType lane> : ValueType<!mul(lanes, lane.Size)> {
  let isVector = true;
  let nElem = lanes;
  let ElementType = lane;
  let isInteger = lane.isInteger;
  let isFP = lane.isFP;
}

// v4i32, nxv2f64 and the like.
foreach lane = [i1, i2, i4, i8, i16, i32, i64, i128, bf16, f16, f32, f64] in {
  foreach lanes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32, 64, 128, 256, 512, 1024, 2048] in
    def "v" # lanes # lane : _Vector<lanes, lane>;
  foreach lanes = [1, 2, 4, 8, 16, 32, 64] in
    def "nxv" # lanes # lane : _Vector<lanes, lane> { let isScalable = true; }
}

// These have no size, and appear only in signatures.
def OtherVT : ValueType<0>;
def isVoid : ValueType<0>;
def iPTR : ValueType<0>;
let isOverloaded = true in {
  def Any : ValueType<0>;
  def iAny : ValueType<0>;
  def fAny : ValueType<0>;
  def vAny : ValueType<0>;
  def pAny : ValueType<0>;
}

// ---- Targets ------------------------------------------------------------------------------------

class InstrInfo;
class Target { InstrInfo InstructionSet = ?; }

// A C++ condition on the subtarget, for a rule's `Predicates`.
class Predicate<string condition> {
  string CondString = condition;
  bit RecomputePerFunction = false;
}

// ---- Rules --------------------------------------------------------------------------------------

class GICombine { list<GICombine> Rules = ?; }
class GICombineGroup<list<GICombine> rules> : GICombine { let Rules = rules; }

class GICombiner<string classname, list<GICombine> rules> : GICombineGroup<rules> {
  string Classname = classname;
  string CombineAllMethodName = "tryCombineAll";
}

def defs;
def match;
def apply;
def combine;
def empty_action;
def wip_match_opcode;

// Either (defs ...), (match ...), (apply ...) or (defs ...), (combine ...).
class GICombineRule<dag defs, dag a0, dag a1 = (empty_action)> : GICombine {
  dag Defs = defs;
  dag Action0 = a0;
  dag Action1 = a1;
  list<Predicate> Predicates = [];
  // The most alternatives that the rule's PatFrags may expand to; -1 lifts the bound.
  int MaxPermutations = 16;
}

class GIDefKind;
def root : GIDefKind;

// A C++ value that a rule's match code leaves for its apply code.
class GIDefMatchData<string type> { string Type = type; }

def apint_matchinfo : GIDefMatchData<"APInt">;
def build_fn_matchinfo : GIDefMatchData<"std::function<void(MachineIRBuilder &)>">;
def constantfp_matchinfo : GIDefMatchData<"ConstantFP*">;
def int64_matchinfo : GIDefMatchData<"int64_t">;
def register_matchinfo : GIDefMatchData<"Register">;
def unsigned_matchinfo : GIDefMatchData<"unsigned">;

def outs;
def ins;
def pattern;
def gi_mo;
def gi_imm;

// A named choice among patterns: (outs ...), (ins ...), [(pattern ...), ...].
class GICombinePatFrag<dag outs, dag ins, list<dag> alts> {
  dag OutOperands = outs;
  dag InOperands = ins;
  list<dag> Alternatives = alts;
}

class GISpecialType;

// The type that a matched operand turns out to have: GITypeOf<"$x">.
class GITypeOf<string opName> : GISpecialType { string OpName = opName; }

// The remaining operands of an instruction, from `min` to `max` of them; a `max` of 0 is no bound.
class GIVariadic<int min = 1, int max = 0> : GISpecialType {
  int MinArgs = min;
  int MaxArgs = max;
}

class GIBuiltinInst;
def GIReplaceReg : GIBuiltinInst;
def GIEraseRoot : GIBuiltinInst;

// ---- Flags: (MIFlags NoUWrap, (not NoSWrap), $other) --------------------------------------------

def MIFlags;
def not;

class MIFlagEnum<string enumName> { string EnumName = "MachineInstr::" # enumName; }

def NoUWrap : MIFlagEnum<"NoUWrap">;
def NoSWrap : MIFlagEnum<"NoSWrap">;
def IsExact : MIFlagEnum<"IsExact">;
def FmAfn : MIFlagEnum<"FmAfn">;
def FmArcp : MIFlagEnum<"FmArcp">;
def FmContract : MIFlagEnum<"FmContract">;
def FmNoInfs : MIFlagEnum<"FmNoInfs">;
def FmNoNans : MIFlagEnum<"FmNoNans">;
def FmNsz : MIFlagEnum<"FmNsz">;
def FmReassoc : MIFlagEnum<"FmReassoc">;
// A matcher that names one of these needs the headers of LLVM 19, or 22 for InBounds.
def NonNeg : MIFlagEnum<"NonNeg">;
def InBounds : MIFlagEnum<"InBounds">;

// ---- Intrinsics: declare those that your rules use ----------------------------------------------
//
//   def int_bswap : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], [IntrNoMem]>;

class LLVMType<ValueType vt> {
  ValueType VT = vt;
  int isAny = vt.isOverloaded;
  int Number = ?;
}
class LLVMAnyType<ValueType vt> : LLVMType<vt>;
class LLVMQualPointerType<int addrspace> : LLVMType<iPTR> { int AddrSpace = addrspace; }
// The same type as the signature's overloaded type number `num`.
class LLVMMatchType<int num> : LLVMType<OtherVT> { let Number = num; }

def llvm_any_ty : LLVMAnyType<Any>;
def llvm_anyint_ty : LLVMAnyType<iAny>;
def llvm_anyfloat_ty : LLVMAnyType<fAny>;
def llvm_anyvector_ty : LLVMAnyType<vAny>;
def llvm_anyptr_ty : LLVMAnyType<pAny>;
def llvm_ptr_ty : LLVMQualPointerType<0>;
def llvm_vararg_ty : LLVMType<isVoid>;
def llvm_i1_ty : LLVMType<i1>;
def llvm_i8_ty : LLVMType<i8>;
def llvm_i16_ty : LLVMType<i16>;
def llvm_i32_ty : LLVMType<i32>;
def llvm_i64_ty : LLVMType<i64>;
def llvm_i128_ty : LLVMType<i128>;
def llvm_bfloat_ty : LLVMType<bf16>;
def llvm_half_ty : LLVMType<f16>;
def llvm_float_ty : LLVMType<f32>;
def llvm_double_ty : LLVMType<f64>;

class IntrinsicProperty;
def IntrHasSideEffects : IntrinsicProperty;
def IntrConvergent : IntrinsicProperty;
def IntrNoMem : IntrinsicProperty;
def IntrReadMem : IntrinsicProperty;
def IntrWriteMem : IntrinsicProperty;
def IntrSpeculatable : IntrinsicProperty;
def Commutative : IntrinsicProperty;

// Argument `argNo`, counted from 0, is an immediate: ImmArg<ArgIndex<argNo>>.
class ArgIndex<int argNo> { int Value = !add(argNo, 1); }
class ImmArg<ArgIndex idx> : IntrinsicProperty { int ArgNo = idx.Value; }

class Intrinsic<list<LLVMType> ret_types, list<LLVMType> param_types = [],
                list<IntrinsicProperty> intr_properties = []> {
  string TargetPrefix = "";
  list<LLVMType> RetTypes = ret_types;
  list<LLVMType> ParamTypes = param_types;
  list<IntrinsicProperty> IntrProperties = intr_properties;
}

// ---- Operands -----------------------------------------------------------------------------------

def variable_ops;
def unknown;

class Operand<ValueType type> {
  ValueType Type = type;
  string OperandType = "OPERAND_UNKNOWN";
}

let OperandType = "OPERAND_IMMEDIATE" in {
  def i1imm : Operand<i1>;
  def i8imm : Operand<i8>;
  def i16imm : Operand<i16>;
  def i32imm : Operand<i32>;
  def i64imm : Operand<i64>;
  def f32imm : Operand<f32>;
  def f64imm : Operand<f64>;
}

def untyped : ValueType<8>;

// Operands of one instruction that share an index have the same type.
class TypedOperand<string index> : Operand<untyped> {
  let OperandType = index;
  bit IsPointer = false;
  bit IsImmediate = false;
}

def type0 : TypedOperand<"OPERAND_GENERIC_0">;
def type1 : TypedOperand<"OPERAND_GENERIC_1">;
def type2 : TypedOperand<"OPERAND_GENERIC_2">;
def type3 : TypedOperand<"OPERAND_GENERIC_3">;
def type4 : TypedOperand<"OPERAND_GENERIC_4">;
def type5 : TypedOperand<"OPERAND_GENERIC_5">;
let IsPointer = true in {
  def ptype0 : TypedOperand<"OPERAND_GENERIC_0">;
  def ptype1 : TypedOperand<"OPERAND_GENERIC_1">;
  def ptype2 : TypedOperand<"OPERAND_GENERIC_2">;
  def ptype3 : TypedOperand<"OPERAND_GENERIC_3">;
  def ptype4 : TypedOperand<"OPERAND_GENERIC_4">;
  def ptype5 : TypedOperand<"OPERAND_GENERIC_5">;
}
def untyped_imm_0 : TypedOperand<"OPERAND_GENERIC_IMM_0"> { let IsImmediate = true; }

// ---- Instructions -------------------------------------------------------------------------------

class InstructionEncoding;
class Instruction : InstructionEncoding {
  string Namespace = "";
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  bit isCommutable = false;
  bit mayLoad = false;
  bit mayStore = false;
  bit hasSideEffects = false;
  bit mayRaiseFPException = false;
  bit isConvergent = false;
  bit isTerminator = false;
  bit isBranch = false;
}

class StandardPseudoInstruction : Instruction { let Namespace = "TargetOpcode"; }

class GenericInstruction : StandardPseudoInstruction {
  // The type of the operands that `variable_ops` stands for, where they all have one.
  TypedOperand variadicOpsType = ?;
}

def COPY : StandardPseudoInstruction {
  let OutOperandList = (outs unknown:$dst);
  let InOperandList = (ins unknown:$src);
}

// An opcode that came after LLVM 18. gicomb lets a rule file define one of these again.
class _Replaceable;

class _Op<dag results, dag operands> : GenericInstruction {
  let OutOperandList = results;
  let InOperandList = operands;
}

// Shapes that many opcodes share.
class _Value<dag operands> : _Op<(outs type0:$dst), operands>;
class _Pointer<dag operands> : _Op<(outs ptype0:$dst), operands>;
class _Effect<dag operands> : _Op<(outs), operands>;
class _Unary : _Value<(ins type0:$src)>;
class _Convert : _Value<(ins type1:$src)>;
class _Binary : _Value<(ins type0:$lhs, type0:$rhs)>;
class _Commutative : _Binary { let isCommutable = true; }
class _Mixed : _Value<(ins type0:$lhs, type1:$rhs)>;
class _Ternary : _Value<(ins type0:$a, type0:$b, type0:$c)>;
class _Compare : _Value<(ins unknown:$predicate, type1:$lhs, type1:$rhs)>;
class _Funnel : _Value<(ins type0:$high, type0:$low, type1:$amount)>;
class _BitField : _Value<(ins type0:$src, type1:$start, type1:$width)>;
class _WithImm : _Value<(ins type0:$src, untyped_imm_0:$imm)>;
class _FixedPoint : _Value<(ins type0:$lhs, type0:$rhs, untyped_imm_0:$scale)>;
class _DivRem : _Op<(outs type0:$quotient, type0:$remainder), (ins type0:$lhs, type0:$rhs)>;
class _Overflow : _Op<(outs type0:$dst, type1:$overflow), (ins type0:$lhs, type0:$rhs)>;
class _Carry : _Op<(outs type0:$dst, type1:$overflow), (ins type0:$lhs, type0:$rhs, type1:$carry)>;
class _Gather : _Value<(ins type1:$first, variable_ops)>;
class _Ordered : _Value<(ins type1:$start, type2:$vector)>;
class _Load : _Value<(ins ptype1:$address)>;
class _IndexedLoad
    : _Op<(outs type0:$dst, ptype1:$next), (ins ptype1:$base, type2:$offset, unknown:$pre)>;
class _Update : _Value<(ins ptype1:$address, type0:$value)>;
class _Move : _Effect<(ins ptype0:$to, ptype1:$from, type2:$size, untyped_imm_0:$tail)>;
class _Intrinsic : _Effect<(ins unknown:$id, variable_ops)>;

// Constants and addresses.
def G_IMPLICIT_DEF : _Value<(ins)>;
def G_CONSTANT : _Value<(ins unknown:$value)>;
def G_FCONSTANT : _Value<(ins unknown:$value)>;
def G_VSCALE : _Value<(ins unknown:$factor)>, _Replaceable;
def G_STEP_VECTOR : _Value<(ins unknown:$step)>, _Replaceable;
def G_BLOCK_ADDR : _Value<(ins unknown:$label)>;
def G_CONSTANT_POOL : _Value<(ins unknown:$index)>;
def G_JUMP_TABLE : _Value<(ins unknown:$index)>;
def G_FRAME_INDEX : _Pointer<(ins unknown:$index)>;
def G_GLOBAL_VALUE : _Pointer<(ins unknown:$global)>;
def G_PTRAUTH_GLOBAL_VALUE
    : _Value<(ins unknown:$address, i32imm:$key, type1:$context, i64imm:$discriminator)>,
      _Replaceable;
def G_PTR_ADD : _Pointer<(ins ptype0:$base, type1:$offset)>;
def G_PTRMASK : _Pointer<(ins ptype0:$base, type1:$mask)>;

// Choices, barriers and hints.
def G_PHI : _Value<(ins variable_ops)>;
def G_SELECT : _Value<(ins type1:$condition, type0:$then, type0:$otherwise)>;
def G_ICMP : _Compare;
def G_FCMP : _Compare;
def G_SCMP : _Value<(ins type1:$lhs, type1:$rhs)>, _Replaceable;
def G_UCMP : _Value<(ins type1:$lhs, type1:$rhs)>, _Replaceable;
def G_FREEZE : _Unary;
def G_CONSTANT_FOLD_BARRIER : _Unary;
def G_ASSERT_SEXT : _WithImm;
def G_ASSERT_ZEXT : _WithImm;
def G_ASSERT_ALIGN : _WithImm;

// Conversions.
def G_ANYEXT : _Convert;
def G_SEXT : _Convert;
def G_ZEXT : _Convert;
def G_TRUNC : _Convert;
def G_TRUNC_SSAT_S : _Convert, _Replaceable;
def G_TRUNC_SSAT_U : _Convert, _Replaceable;
def G_TRUNC_USAT_U : _Convert, _Replaceable;
def G_BITCAST : _Convert;
def G_INTTOPTR : _Convert;
def G_PTRTOINT : _Convert;
def G_ADDRSPACE_CAST : _Convert;
def G_FPEXT : _Convert;
def G_FPTRUNC : _Convert;
def G_FPTOSI : _Convert;
def G_FPTOUI : _Convert;
def G_FPTOSI_SAT : _Convert, _Replaceable;
def G_FPTOUI_SAT : _Convert, _Replaceable;
def G_SITOFP : _Convert;
def G_UITOFP : _Convert;
def G_LROUND : _Convert;
def G_LLROUND : _Convert;
def G_INTRINSIC_LRINT : _Convert;
def G_INTRINSIC_LLRINT : _Convert, _Replaceable;
def G_SEXT_INREG : _WithImm;
def G_INTRINSIC_FPTRUNC_ROUND : _Value<(ins type1:$src, i32imm:$mode)>;

// Integer arithmetic.
def G_ADD : _Commutative;
def G_MUL : _Commutative;
def G_SMULH : _Commutative;
def G_UMULH : _Commutative;
def G_SMIN : _Commutative;
def G_SMAX : _Commutative;
def G_UMIN : _Commutative;
def G_UMAX : _Commutative;
def G_SADDSAT : _Commutative;
def G_UADDSAT : _Commutative;
def G_ABDS : _Commutative, _Replaceable;
def G_ABDU : _Commutative, _Replaceable;
def G_SAVGFLOOR : _Binary, _Replaceable;
def G_UAVGFLOOR : _Binary, _Replaceable;
def G_SAVGCEIL : _Binary, _Replaceable;
def G_UAVGCEIL : _Binary, _Replaceable;
def G_SUB : _Binary;
def G_SSUBSAT : _Binary;
def G_USUBSAT : _Binary;
def G_SDIV : _Binary;
def G_UDIV : _Binary;
def G_SREM : _Binary;
def G_UREM : _Binary;
def G_SDIVREM : _DivRem;
def G_UDIVREM : _DivRem;
def G_ABS : _Unary;
def G_SSUBO : _Overflow;
def G_USUBO : _Overflow;
def G_SADDE : _Carry;
def G_UADDE : _Carry;
def G_SSUBE : _Carry;
def G_USUBE : _Carry;
def G_SDIVFIX : _FixedPoint;
def G_UDIVFIX : _FixedPoint;
def G_SDIVFIXSAT : _FixedPoint;
def G_UDIVFIXSAT : _FixedPoint;
let isCommutable = true in {
  def G_SADDO : _Overflow;
  def G_UADDO : _Overflow;
  def G_SMULO : _Overflow;
  def G_UMULO : _Overflow;
  def G_SMULFIX : _FixedPoint;
  def G_UMULFIX : _FixedPoint;
  def G_SMULFIXSAT : _FixedPoint;
  def G_UMULFIXSAT : _FixedPoint;
}

// Bits.
def G_AND : _Commutative;
def G_OR : _Commutative;
def G_XOR : _Commutative;
def G_CLMUL : _Commutative, _Replaceable;
def G_SHL : _Mixed;
def G_LSHR : _Mixed;
def G_ASHR : _Mixed;
def G_SSHLSAT : _Mixed;
def G_USHLSAT : _Mixed;
def G_ROTL : _Mixed;
def G_ROTR : _Mixed;
def G_FSHL : _Funnel;
def G_FSHR : _Funnel;
def G_SBFX : _BitField;
def G_UBFX : _BitField;
def G_BSWAP : _Unary;
def G_BITREVERSE : _Unary;
def G_CTPOP : _Convert;
def G_CTLZ : _Convert;
def G_CTTZ : _Convert;
def G_CTLS : _Convert, _Replaceable;
// LLVM 23 renamed these two. Here each has both names, and either compiles with every release.
class _Renamed;
def G_CTLZ_ZERO_UNDEF : _Convert, _Renamed;
def G_CTTZ_ZERO_UNDEF : _Convert, _Renamed;
defvar G_CTLZ_ZERO_POISON = G_CTLZ_ZERO_UNDEF;
defvar G_CTTZ_ZERO_POISON = G_CTTZ_ZERO_UNDEF;

// Floating point.
def G_FADD : _Commutative;
def G_FMUL : _Commutative;
def G_FMINNUM : _Commutative;
def G_FMAXNUM : _Commutative;
def G_FMINNUM_IEEE : _Commutative;
def G_FMAXNUM_IEEE : _Commutative;
def G_FMINIMUM : _Commutative;
def G_FMAXIMUM : _Commutative;
def G_FMINIMUMNUM : _Commutative, _Replaceable;
def G_FMAXIMUMNUM : _Commutative, _Replaceable;
def G_FSUB : _Binary;
def G_FDIV : _Binary;
def G_FREM : _Binary;
def G_FPOW : _Binary;
def G_FATAN2 : _Binary, _Replaceable;
def G_FMA : _Ternary;
def G_FMAD : _Ternary;
def G_FCOPYSIGN : _Mixed;
def G_FPOWI : _Mixed;
def G_FLDEXP : _Mixed;
def G_FNEG : _Unary;
def G_FABS : _Unary;
def G_FCANONICALIZE : _Unary;
def G_FSQRT : _Unary;
def G_FSIN : _Unary;
def G_FCOS : _Unary;
def G_FTAN : _Unary, _Replaceable;
def G_FASIN : _Unary, _Replaceable;
def G_FACOS : _Unary, _Replaceable;
def G_FATAN : _Unary, _Replaceable;
def G_FSINH : _Unary, _Replaceable;
def G_FCOSH : _Unary, _Replaceable;
def G_FTANH : _Unary, _Replaceable;
def G_FEXP : _Unary;
def G_FEXP2 : _Unary;
def G_FEXP10 : _Unary;
def G_FLOG : _Unary;
def G_FLOG2 : _Unary;
def G_FLOG10 : _Unary;
def G_FCEIL : _Unary;
def G_FFLOOR : _Unary;
def G_FRINT : _Unary;
def G_FNEARBYINT : _Unary;
def G_INTRINSIC_ROUND : _Unary;
def G_INTRINSIC_ROUNDEVEN : _Unary;
def G_INTRINSIC_TRUNC : _Unary;
def G_FSINCOS : _Op<(outs type0:$sine, type0:$cosine), (ins type0:$src)>, _Replaceable;
def G_FMODF : _Op<(outs type0:$fraction, type0:$whole), (ins type0:$src)>, _Replaceable;
def G_FFREXP : _Op<(outs type0:$fraction, type1:$exponent), (ins type0:$src)>;
def G_IS_FPCLASS : _Value<(ins type1:$src, unknown:$classes)>;
let hasSideEffects = true, mayRaiseFPException = true in {
  def G_STRICT_FADD : _Commutative;
  def G_STRICT_FMUL : _Commutative;
  def G_STRICT_FSUB : _Binary;
  def G_STRICT_FDIV : _Binary;
  def G_STRICT_FREM : _Binary;
  def G_STRICT_FMA : _Ternary;
  def G_STRICT_FLDEXP : _Mixed;
  def G_STRICT_FSQRT : _Unary;
  def G_STRICT_FCMP : _Compare, _Replaceable;
  def G_STRICT_FCMPS : _Compare, _Replaceable;
}

// Aggregates and vectors.
let variadicOpsType = type1 in {
  def G_MERGE_VALUES : _Gather;
  def G_BUILD_VECTOR : _Gather;
}
let variadicOpsType = type0 in {
  def G_UNMERGE_VALUES : _Op<(outs type0:$first, variable_ops), (ins type1:$src)>;
}
def G_BUILD_VECTOR_TRUNC : _Gather;
def G_CONCAT_VECTORS : _Gather;
def G_EXTRACT : _Value<(ins type1:$whole, untyped_imm_0:$offset)>;
def G_INSERT : _Value<(ins type0:$whole, type1:$part, untyped_imm_0:$offset)>;
def G_EXTRACT_VECTOR_ELT : _Value<(ins type1:$vector, type2:$index)>;
def G_INSERT_VECTOR_ELT : _Value<(ins type0:$vector, type1:$element, type2:$index)>;
def G_SHUFFLE_VECTOR : _Value<(ins type1:$lhs, type1:$rhs, unknown:$mask)>;
def G_SPLAT_VECTOR : _Convert, _Replaceable;
def G_EXTRACT_SUBVECTOR : _Value<(ins type1:$vector, untyped_imm_0:$index)>, _Replaceable;
def G_INSERT_SUBVECTOR
    : _Value<(ins type0:$vector, type1:$part, untyped_imm_0:$index)>, _Replaceable;
def G_VECTOR_COMPRESS : _Value<(ins type0:$vector, type1:$mask, type0:$rest)>, _Replaceable;
def G_VECREDUCE_ADD : _Convert;
def G_VECREDUCE_MUL : _Convert;
def G_VECREDUCE_AND : _Convert;
def G_VECREDUCE_OR : _Convert;
def G_VECREDUCE_XOR : _Convert;
def G_VECREDUCE_SMIN : _Convert;
def G_VECREDUCE_SMAX : _Convert;
def G_VECREDUCE_UMIN : _Convert;
def G_VECREDUCE_UMAX : _Convert;
def G_VECREDUCE_FADD : _Convert;
def G_VECREDUCE_FMUL : _Convert;
def G_VECREDUCE_FMIN : _Convert;
def G_VECREDUCE_FMAX : _Convert;
def G_VECREDUCE_FMINIMUM : _Convert;
def G_VECREDUCE_FMAXIMUM : _Convert;
def G_VECREDUCE_SEQ_FADD : _Ordered;
def G_VECREDUCE_SEQ_FMUL : _Ordered;

// Memory.
let mayLoad = true in {
  def G_LOAD : _Load;
  def G_SEXTLOAD : _Load;
  def G_ZEXTLOAD : _Load;
  def G_FPEXTLOAD : _Load, _Replaceable;
  def G_INDEXED_LOAD : _IndexedLoad;
  def G_INDEXED_SEXTLOAD : _IndexedLoad;
  def G_INDEXED_ZEXTLOAD : _IndexedLoad;
}
let mayStore = true in {
  def G_STORE : _Effect<(ins type0:$value, ptype1:$address)>;
  def G_FPTRUNCSTORE : _Effect<(ins type0:$value, ptype1:$address)>, _Replaceable;
  def G_INDEXED_STORE : _Pointer<(ins type1:$value, ptype0:$base, ptype2:$offset, unknown:$pre)>;
  def G_MEMSET : _Effect<(ins ptype0:$to, type1:$byte, type2:$size, untyped_imm_0:$tail)>;
  def G_MEMSET_INLINE : _Effect<(ins ptype0:$to, type1:$byte, type2:$size)>, _Replaceable;
  def G_BZERO : _Effect<(ins ptype0:$to, type1:$size, untyped_imm_0:$tail)>;
  def G_VASTART : _Effect<(ins type0:$list)>;
}
let mayLoad = true, mayStore = true in {
  def G_MEMCPY : _Move;
  def G_MEMMOVE : _Move;
  def G_MEMCPY_INLINE : _Effect<(ins ptype0:$to, ptype1:$from, type2:$size)>;
  def G_VAARG : _Value<(ins type1:$list, unknown:$align)>;
  def G_ATOMICRMW_XCHG : _Update;
  def G_ATOMICRMW_ADD : _Update;
  def G_ATOMICRMW_SUB : _Update;
  def G_ATOMICRMW_AND : _Update;
  def G_ATOMICRMW_NAND : _Update;
  def G_ATOMICRMW_OR : _Update;
  def G_ATOMICRMW_XOR : _Update;
  def G_ATOMICRMW_MIN : _Update;
  def G_ATOMICRMW_MAX : _Update;
  def G_ATOMICRMW_UMIN : _Update;
  def G_ATOMICRMW_UMAX : _Update;
  def G_ATOMICRMW_UINC_WRAP : _Update;
  def G_ATOMICRMW_UDEC_WRAP : _Update;
  def G_ATOMICRMW_USUB_COND : _Update, _Replaceable;
  def G_ATOMICRMW_USUB_SAT : _Update, _Replaceable;
  def G_ATOMICRMW_FADD : _Update;
  def G_ATOMICRMW_FSUB : _Update;
  def G_ATOMICRMW_FMIN : _Update;
  def G_ATOMICRMW_FMAX : _Update;
  def G_ATOMICRMW_FMINIMUM : _Update, _Replaceable;
  def G_ATOMICRMW_FMAXIMUM : _Update, _Replaceable;
  def G_ATOMICRMW_FMINIMUMNUM : _Update, _Replaceable;
  def G_ATOMICRMW_FMAXIMUMNUM : _Update, _Replaceable;
  def G_ATOMIC_CMPXCHG : _Value<(ins ptype1:$address, type0:$expected, type0:$desired)>;
  def G_ATOMIC_CMPXCHG_WITH_SUCCESS
      : _Op<(outs type0:$dst, type1:$swapped),
            (ins type2:$address, type0:$expected, type0:$desired)>;
}

// The state of the machine.
let hasSideEffects = true in {
  def G_FENCE : _Effect<(ins i32imm:$ordering, i32imm:$scope)>;
  def G_DYN_STACKALLOC : _Pointer<(ins type1:$size, i32imm:$align)>;
  def G_STACKSAVE : _Pointer<(ins)>;
  def G_STACKRESTORE : _Effect<(ins ptype0:$saved)>;
  def G_READCYCLECOUNTER : _Value<(ins)>;
  def G_READSTEADYCOUNTER : _Value<(ins)>, _Replaceable;
  def G_GET_ROUNDING : _Value<(ins)>, _Replaceable;
  def G_GET_FPENV : _Value<(ins)>;
  def G_GET_FPMODE : _Value<(ins)>;
  def G_SET_FPENV : _Effect<(ins type0:$state)>;
  def G_SET_FPMODE : _Effect<(ins type0:$state)>;
  def G_SET_ROUNDING : _Effect<(ins type0:$mode)>, _Replaceable;
  def G_RESET_FPENV : _Effect<(ins)>;
  def G_RESET_FPMODE : _Effect<(ins)>;
  def G_TRAP : _Effect<(ins)>, _Replaceable { let mayStore = true; }
  def G_DEBUGTRAP : _Effect<(ins)>, _Replaceable;
  def G_UBSANTRAP : _Effect<(ins i8imm:$kind)>, _Replaceable;
}
let hasSideEffects = true, isConvergent = true in {
  def G_READ_REGISTER : _Value<(ins unknown:$name)>;
  def G_WRITE_REGISTER : _Effect<(ins unknown:$name, type0:$value)>;
}
let hasSideEffects = true, mayLoad = true, mayStore = true in {
  def G_PREFETCH : _Effect<(ins ptype0:$address, i32imm:$write, i32imm:$locality, i32imm:$cache)>;
}

// Intrinsic calls. A pattern names the intrinsic itself, and one of these is chosen for it.
def G_INTRINSIC : _Intrinsic;
def G_INTRINSIC_CONVERGENT : _Intrinsic { let isConvergent = true; }
let hasSideEffects = true, mayLoad = true, mayStore = true in {
  def G_INTRINSIC_W_SIDE_EFFECTS : _Intrinsic;
  def G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS : _Intrinsic { let isConvergent = true; }
}

// Control flow.
let isTerminator = true, isBranch = true in {
  def G_BR : _Effect<(ins unknown:$block)>;
  def G_BRCOND : _Effect<(ins type0:$condition, unknown:$block)>;
  def G_BRINDIRECT : _Effect<(ins type0:$address)>;
  def G_BRJT : _Effect<(ins ptype0:$address, unknown:$table, type1:$index)>;
}
def G_INVOKE_REGION_START : _Effect<(ins)> { let isTerminator = true; }

#endif // GICOMB_PRELUDE_TD
