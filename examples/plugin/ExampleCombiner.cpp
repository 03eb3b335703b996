// A combiner pass that is built outside LLVM's tree and loaded into a stock llc:
//
//   llc -load=./ExampleCombiner.so -run-pass=example-combiner input.mir -o -
//
// It includes the five sections of the generated file, as a pass in a back end does.

#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/CombinerInfo.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutor.h"
#include "llvm/CodeGen/GlobalISel/MachineIRBuilder.h"
#include "llvm/CodeGen/GlobalISel/Utils.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"

#define DEBUG_TYPE "example-combiner"

#define GET_GICOMBINER_DEPS
#include "ExampleCombiner.inc"
#undef GET_GICOMBINER_DEPS

using namespace llvm;

namespace {

#define GET_GICOMBINER_TYPES
#include "ExampleCombiner.inc"
#undef GET_GICOMBINER_TYPES

class ExampleCombinerImpl : public Combiner {
public:
  ExampleCombinerImpl(MachineFunction &MF, CombinerInfo &CInfo, const TargetPassConfig *TPC,
                      const ExampleCombinerImplRuleConfig &RuleConfig);

  static const char *getName() { return "ExampleCombiner"; }
  bool tryCombineAll(MachineInstr &I) const override;

private:
  static bool isPowerOfTwoPlusOne(const APInt &Value, unsigned &Shift) {
    if (!(Value - 1).isPowerOf2())
      return false;
    Shift = (Value - 1).logBase2();
    return true;
  }

  void buildShiftAndAdd(MachineInstr &Multiply, Register In, unsigned Shift) const {
    Register Out = Multiply.getOperand(0).getReg();
    LLT Type = MRI.getType(In);
    B.buildAdd(Out, B.buildShl(Type, In, B.buildConstant(Type, Shift)), In);
    // An apply in C++ erases the root itself.
    Multiply.eraseFromParent();
  }

  const ExampleCombinerImplRuleConfig &RuleConfig;
  const TargetSubtargetInfo &STI;

#define GET_GICOMBINER_CLASS_MEMBERS
#include "ExampleCombiner.inc"
#undef GET_GICOMBINER_CLASS_MEMBERS
};

#define GET_GICOMBINER_IMPL
#include "ExampleCombiner.inc"
#undef GET_GICOMBINER_IMPL

ExampleCombinerImpl::ExampleCombinerImpl(MachineFunction &MF, CombinerInfo &CInfo,
                                         [[maybe_unused]] const TargetPassConfig *TPC,
                                         const ExampleCombinerImplRuleConfig &RuleConfig)
#if LLVM_VERSION_MAJOR >= 23
    : Combiner(MF, CInfo, nullptr),
#else
    : Combiner(MF, CInfo, TPC, nullptr),
#endif
      RuleConfig(RuleConfig), STI(MF.getSubtarget()),
#define GET_GICOMBINER_CONSTRUCTOR_INITS
#include "ExampleCombiner.inc"
#undef GET_GICOMBINER_CONSTRUCTOR_INITS
{
}

class ExampleCombiner : public MachineFunctionPass {
public:
  static char ID;

  ExampleCombiner() : MachineFunctionPass(ID) {
    if (!RuleConfig.parseCommandLineOption())
      report_fatal_error("unknown rule in -examplecombiner-disable-rule or -only-enable-rule");
  }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<TargetPassConfig>();
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    CombinerInfo Info(/*AllowIllegalOps=*/true, /*ShouldLegalizeIllegal=*/false, /*LInfo=*/nullptr,
                      /*OptEnabled=*/true, F.hasOptSize(), F.hasMinSize());
    ExampleCombinerImpl Impl(MF, Info, &getAnalysis<TargetPassConfig>(), RuleConfig);
    return Impl.combineMachineInstrs();
  }

private:
  ExampleCombinerImplRuleConfig RuleConfig;
};

char ExampleCombiner::ID = 0;
RegisterPass<ExampleCombiner> Registration(DEBUG_TYPE, "Example combiner");

} // namespace
