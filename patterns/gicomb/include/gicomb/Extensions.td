// gicomb's additions to the rule language. Include this after LLVM's Combine.td or
// gicomb/Prelude.td. llvm-tblgen's other generators ignore these records.

#ifndef GICOMB_EXTENSIONS_TD
#define GICOMB_EXTENSIONS_TD

// Mixins for a rule: def r : GICombineRule<...>, GICommutative;

// Matches both operand orders of each commutative generic opcode and intrinsic.
class GICommutative;
// Fires in a legalized function only if all that it builds is legal.
class GIOnlyIfLegal;
// Is tried ahead of other pattern rules and in the listed order, as a wip_match_opcode rule is.
class GIListed;
// Gives a new instruction no flag of the root that the rule does not ask for.
class GIInheritsNoFlags;
// Builds in the written order through the pass's builder, which may fold or reuse an instruction.
class GIReusing;

// Opcodes that stand for several

// Its base is that of an Instruction, so that one template argument can take either.
class GIOpcodeSet<list<Instruction> opcodes> : InstructionEncoding {
  list<Instruction> Opcodes = opcodes;
  // The generators that read every encoding pass over those of this namespace.
  string Namespace = "TargetOpcode";
}
// Any of these opcodes, and the same one wherever a rule uses this record.
class GIOneOf<list<Instruction> opcodes> : GIOpcodeSet<opcodes>;
// The opcode that has the position here which the opcode of `leader` has there.
class GIInStep<GIOpcodeSet leader, list<Instruction> opcodes> : GIOpcodeSet<opcodes> {
  GIOpcodeSet Leader = leader;
}
// This extension, a G_TRUNC or a COPY, as the widths require: (GIResize<G_ZEXT> $out, $x).
class GIResize<InstructionEncoding extension> { InstructionEncoding Extension = extension; }

// What a target's opcode computes, for proofs:
// def : GIMeaning<(G_MY_ANDN $d, $a, $b), (apply (G_AND $d, $a, (G_XOR $b, -1)))>;
class GIMeaning<dag instruction, dag meaning> {
  dag Pattern = instruction;
  dag Meaning = meaning;
}

// Forms, which hold other patterns or operands

class GIForm;
def GIAnyOf : GIForm;
def GIAllOf : GIForm;
def GISame : GIForm;
def GIAny : GIForm;
def GIEach : GIForm;
def GILet : GIForm;
def GIFold : GIForm;
def GIIf : GIForm;
def GIElement : GIForm;
def GIInverse : GIForm;
def GISwapped : GIForm;
def GIShared : GIForm;
def GIAccess : GIForm;

// Types

// The pointer of that address space and width.
class GIPointerType<int addrspace, int size> : GISpecialType {
  int AddrSpace = addrspace;
  int Size = size;
}
// Any scalar that is no pointer.
def GIScalar : GISpecialType;
// Any vector.
def GIVector : GISpecialType;
// Any one pointer.
def GIPointer : GISpecialType;
// A pointer, or a vector of them.
def GIPointers : GISpecialType;
// Any other scalar or vector.
def GINumbers : GISpecialType;
// Any scalable vector.
def GIScalable : GISpecialType;

// Operators that give a type

class GITypeOperator;
def GIWithWidth : GITypeOperator;
def GIWithLanes : GITypeOperator;
def GIElementOf : GITypeOperator;
def GIShiftType : GITypeOperator;
def GIIndexType : GITypeOperator;

// Operands

class GIOperandValue;
// Any integer constant, or splat of one: GISplat:$c.
def GISplat : GIOperandValue;
// That, or a vector of integer constants that may differ.
def GIConstants : GIOperandValue;
// GIConstants in a rule that works lane by lane, and GISplat in any other.
def GIConstant : GIOperandValue;
// Any floating-point constant, or splat of one.
def GIFloatConstant : GIOperandValue;
// Any NaN, or splat of one.
def GINaN : GIOperandValue;
// A floating-point constant, or splat of one: GIFloat<"-0.0">.
class GIFloat<string text> : GIOperandValue { string Text = text; }
// The predicate of a comparison, as MIR writes it: GIIntPred<"ult">, GIFloatPred<"oeq">.
// A match may allow several: GIIntPred<"ult|ule">.
class GIIntPred<string name> : GIOperandValue { string Name = name; }
class GIFloatPred<string name> : GIOperandValue { string Name = name; }

// Conditions, which stand in a match

def GIWiderThan : GIBuiltinInst;
def GINonNegative : GIBuiltinInst;
def GIMaskIsZero : GIBuiltinInst;
def GIIsPowerOf2 : GIBuiltinInst;
def GIIsAllOnes : GIBuiltinInst;
def GIIsLowMask : GIBuiltinInst;
def GIUnused : GIBuiltinInst;
def GIHasMoreUses : GIBuiltinInst;
def GIIsStored : GIBuiltinInst;
def GIAlways : GIBuiltinInst;
def GINonZero : GIBuiltinInst;
def GIKnownPowerOf2 : GIBuiltinInst;
def GINeverNaN : GIBuiltinInst;
def GINeverPoison : GIBuiltinInst;
def GINeverUndefOrPoison : GIBuiltinInst;
def GIHoldsWidthOf : GIBuiltinInst;
def GISameType : GIBuiltinInst;
def GIIsScalable : GIBuiltinInst;
def GIIsSimple : GIBuiltinInst;
def GIIsLegal : GIBuiltinInst;
def GIIsLegalOrCustom : GIBuiltinInst;
def GIIsLegalized : GIBuiltinInst;
def GIIsLittleEndian : GIBuiltinInst;
def GIIsIntegral : GIBuiltinInst;
def GITruncIsFree : GIBuiltinInst;
def GIZExtIsFree : GIBuiltinInst;
def GISExtIsCheaper : GIBuiltinInst;
def GIPrefersLaneSources : GIBuiltinInst;
def GIMayReassociate : GIBuiltinInst;
def GIMayDistributeShift : GIBuiltinInst;
def GIMayShiftBeforeExtending : GIBuiltinInst;
def GIFusesTo : GIBuiltinInst;
def GIFusesAggressively : GIBuiltinInst;
def GIFPExtIsFoldable : GIBuiltinInst;
def GIMayContract : GIBuiltinInst;
def GIMayFuse : GIBuiltinInst;
def GIEq : GIBuiltinInst;
def GINe : GIBuiltinInst;
def GIUlt : GIBuiltinInst;
def GIUle : GIBuiltinInst;
def GIUgt : GIBuiltinInst;
def GIUge : GIBuiltinInst;
def GISlt : GIBuiltinInst;
def GISle : GIBuiltinInst;
def GISgt : GIBuiltinInst;
def GISge : GIBuiltinInst;

// Operators on constants

class GIConstantOperator;
def GIAdd : GIConstantOperator;
def GISub : GIConstantOperator;
def GIMul : GIConstantOperator;
def GIUDiv : GIConstantOperator;
def GIURem : GIConstantOperator;
def GIAnd : GIConstantOperator;
def GIOr : GIConstantOperator;
def GIXor : GIConstantOperator;
def GIShl : GIConstantOperator;
def GILShr : GIConstantOperator;
def GIAShr : GIConstantOperator;
def GIUMin : GIConstantOperator;
def GIUMax : GIConstantOperator;
def GISMin : GIConstantOperator;
def GISMax : GIConstantOperator;
def GINot : GIConstantOperator;
def GINeg : GIConstantOperator;
def GILog2 : GIConstantOperator;
def GICtlz : GIConstantOperator;
def GICttz : GIConstantOperator;
def GICtpop : GIConstantOperator;
def GISExt : GIConstantOperator;
def GIWidthOf : GIConstantOperator;
def GIZExt : GIConstantOperator;
def GILanesOf : GIConstantOperator;
def GISizeOf : GIConstantOperator;
def GIKnownZeros : GIConstantOperator;
def GIKnownOnes : GIConstantOperator;
def GIKnownUMax : GIConstantOperator;
def GIKnownSMin : GIConstantOperator;
def GIKnownSMax : GIConstantOperator;
def GISignBits : GIConstantOperator;
def GIAccessBits : GIConstantOperator;
def GIAlignOf : GIConstantOperator;
def GITrue : GIConstantOperator;
def GIFloatTrue : GIConstantOperator;
def GIIndex : GIConstantOperator;

// Names that some releases of LLVM define themselves

if !not(!exists<GIBuiltinInst>("GIHasOneUse")) then
  def GIHasOneUse : GIBuiltinInst;

foreach flag = ["NoUWrap", "NoSWrap", "IsExact", "NonNeg", "Disjoint", "NoUSWrap", "SameSign",
                "InBounds", "NoFPExcept", "NoMerge", "Unpredictable", "NoConvergent",
                "FrameSetup", "FrameDestroy"] in
  if !not(!exists<MIFlagEnum>(flag)) then
    def "" # flag : MIFlagEnum<flag>;

#endif
