// gicomb's additions to the rule language. Include this after LLVM's Combine.td or
// gicomb/Prelude.td. llvm-tblgen's other generators ignore these records.

#ifndef GICOMB_EXTENSIONS_TD
#define GICOMB_EXTENSIONS_TD

// Mixins for a rule: def r : GICombineRule<...>, GICommutative;

// Matches both operand orders of each commutative generic opcode and intrinsic.
class GICommutative;
// Fires in a legalized function only if all that it builds is legal.
class GIOnlyIfLegal;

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

// Operands

class GIOperandValue;
// Any integer constant, or splat of one: GIConstant:$c.
def GIConstant : GIOperandValue;
// A floating-point constant, or splat of one: GIFloat<"-0.0">.
class GIFloat<string text> : GIOperandValue { string Text = text; }
// The predicate of a comparison, as MIR writes it: GIIntPred<"ult">, GIFloatPred<"oeq">.
class GIIntPred<string name> : GIOperandValue { string Name = name; }
class GIFloatPred<string name> : GIOperandValue { string Name = name; }

// Conditions, which stand in a match

def GIWiderThan : GIBuiltinInst;
def GINonNegative : GIBuiltinInst;
def GIMaskIsZero : GIBuiltinInst;
def GIIsPowerOf2 : GIBuiltinInst;
def GIIsAllOnes : GIBuiltinInst;
def GIIsLowMask : GIBuiltinInst;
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

// Names that some releases of LLVM define themselves

if !not(!exists<GIBuiltinInst>("GIHasOneUse")) then
  def GIHasOneUse : GIBuiltinInst;

foreach flag = ["NoUWrap", "NoSWrap", "IsExact", "NonNeg", "Disjoint", "NoUSWrap", "SameSign",
                "InBounds", "NoFPExcept", "NoMerge", "Unpredictable", "NoConvergent",
                "FrameSetup", "FrameDestroy"] in
  if !not(!exists<MIFlagEnum>(flag)) then
    def "" # flag : MIFlagEnum<flag>;

#endif
