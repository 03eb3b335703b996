// Prints what LLVM 23's libraries know of each intrinsic: a line with its name, its opcode, the
// number of its results, and a word for each operand.

#include "llvm/IR/Attributes.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using Part = Intrinsic::IITDescriptor;

/// Takes one type off the front of a signature, and describes it.
static std::string take(ArrayRef<Part> &Parts) {
  Part First = Parts.consume_front();
  auto Number = [](unsigned N) { return std::to_string(N); };
  switch (First.Kind) {
  case Part::Integer:
    return "i" + Number(First.IntegerWidth);
  case Part::Half:
    return "f16";
  case Part::BFloat:
    return "bf16";
  case Part::Float:
    return "f32";
  case Part::Double:
    return "f64";
  case Part::Quad:
    return "f128";
  case Part::PPCQuad:
    return "ppcf128";
  case Part::Pointer:
    return "pointer";
  case Part::Vector: {
    std::string Lane = take(Parts), Count = Number(First.VectorWidth.getKnownMinValue());
    if (First.VectorWidth.isScalar())
      return Lane;
    return (First.VectorWidth.isScalable() ? "<vscalex" : "<") + Count + "x" + Lane + ">";
  }
  case Part::Overloaded: {
    auto [Lanes, Element] = First.getOverloadConstraints();
    const char *Holds = Element == Part::EC_Pointer ? "pointer"
                        : Element == Part::EC_None  ? "any"
                                                    : "number";
    return Number(First.getOverloadIndex()) + ":" + Holds + (Lanes == Part::VC_Scalar ? "" : "s");
  }
  case Part::Match:
  case Part::VecOfAnyPtrsToElt:
    return Number(First.getOverloadIndex()) + ":anys";
  case Part::SameVecWidth:
    take(Parts);
    return "anys";
  default:
    return First.Kind > Part::Match ? "anys" : "other";
  }
}

int main() {
  LLVMContext Context;
  Type *Word = Type::getInt64Ty(Context);
  // Attributes that hold a range need the type of their operand, and any integer will do.
  auto *Wide = FunctionType::get(Word, SmallVector<Type *>(256, Word), false);
  for (Intrinsic::ID ID = 1; ID < Intrinsic::num_intrinsics; ++ID) {
    AttributeList Facts = Intrinsic::getAttributes(Context, ID, Wide);
    outs() << Intrinsic::getBaseName(ID) << " G_INTRINSIC"
           << (Facts.hasFnAttr(Attribute::Convergent) ? "_CONVERGENT" : "")
           << (Facts.getMemoryEffects().doesNotAccessMemory() ? "" : "_W_SIDE_EFFECTS");

    SmallVector<Part> Table;
    auto [Parts, Arguments, IsVariadic] = Intrinsic::getIntrinsicInfoTableEntries(ID, Table);
    unsigned Results = 1;
    if (Parts[0].Kind == Part::Void || Parts[0].Kind == Part::Struct)
      Results = Parts[0].Kind == Part::Void ? 0 : Parts[0].StructNumElements, Parts.consume_front();
    outs() << " " << Results;
    for (unsigned I = 0; I < Results + Arguments; ++I) {
      std::string Described = take(Parts);
      bool IsImmediate = I >= Results && Facts.hasParamAttr(I - Results, Attribute::ImmArg);
      outs() << " " << (IsImmediate ? "immediate" : Described);
    }
    outs() << (IsVariadic ? " other\n" : "\n");
  }
}
