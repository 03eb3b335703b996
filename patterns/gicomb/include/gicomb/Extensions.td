// gicomb's additions to the rule language. Include this after LLVM's Combine.td or
// gicomb/Prelude.td. llvm-tblgen's other generators ignore these records.

#ifndef GICOMB_EXTENSIONS_TD
#define GICOMB_EXTENSIONS_TD

// Mixins for a rule: def r : GICombineRule<...>, GICommutative;

// Matches both operand orders of each commutable instruction.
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
// a + b, which wraps.
def GIAdd : GIConstantOperator;
// a - b, which wraps.
def GISub : GIConstantOperator;
// a * b, which wraps.
def GIMul : GIConstantOperator;
// a / b, unsigned; all ones if b is 0.
def GIUDiv : GIConstantOperator;
// a % b, unsigned; a if b is 0.
def GIURem : GIConstantOperator;
// a & b.
def GIAnd : GIConstantOperator;
// a | b.
def GIOr : GIConstantOperator;
// a ^ b.
def GIXor : GIConstantOperator;
// a << b; 0 if b is the width or more.
def GIShl : GIConstantOperator;
// a >> b, filled with zeros.
def GILShr : GIConstantOperator;
// a >> b, filled with the sign.
def GIAShr : GIConstantOperator;
// The lesser of a and b, unsigned.
def GIUMin : GIConstantOperator;
// The greater of a and b, unsigned.
def GIUMax : GIConstantOperator;
// The lesser of a and b, signed.
def GISMin : GIConstantOperator;
// The greater of a and b, signed.
def GISMax : GIConstantOperator;
// ~a.
def GINot : GIConstantOperator;
// -a, which wraps.
def GINeg : GIConstantOperator;
// The position of the highest set bit of a; -1 if a is 0.
def GILog2 : GIConstantOperator;
// The number of leading zeros of a.
def GICtlz : GIConstantOperator;
// The number of trailing zeros of a.
def GICttz : GIConstantOperator;
// The number of set bits of a.
def GICtpop : GIConstantOperator;
// A matched constant, sign-extended to the width of the expression.
def GISExt : GIConstantOperator;
// The bits of a matched register, or of one lane of it.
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
