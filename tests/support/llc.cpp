// A stand-in for llc, for a build of LLVM 23 that has libraries and no programs.
//
// It takes the options of llc that gicomb and its tests use, and all that LLVM's libraries
// register, such as -load, -mattr, -stop-after and -verify-machineinstrs. It must be linked so
// that a plugin sees LLVM's symbols: see the Makefile.

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/CodeGenTypes/LowLevelType.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PluginLoader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace {

codegen::RegisterCodeGenFlags CodeGenFlags;
cl::opt<std::string> Input(cl::Positional, cl::init("-"), cl::desc("<IR or MIR>"));
cl::opt<std::string> Output("o", cl::init("-"), cl::desc("The file to write"));
cl::opt<std::string> Language("x", cl::desc("'ir' or 'mir'; by default, the input's suffix"));
cl::opt<std::string> TripleName("mtriple", cl::desc("The target; by default, the input's"));
cl::opt<char> Level("O", cl::Prefix, cl::init('2'), cl::desc("The optimization level"));
cl::list<std::string> PassNames("run-pass", cl::CommaSeparated,
                                cl::desc("The only passes to run on MIR, or 'none'"));
// A real llc has no such option. There, AArch64, AMDGPU and WebAssembly turn extended types on.
cl::opt<bool> Extended("stand-in-extended-llt", cl::desc("Overrule the target's kind of LLT"));

[[noreturn]] void fail(const Twine &Why) {
  errs() << "llc: error: " << Why << "\n";
  std::exit(1);
}

void registerTargetsAndPasses() {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  for (auto *Register : {initializeCore, initializeAnalysis, initializeTransformUtils,
                         initializeScalarOpts, initializeTarget, initializeCodeGen})
    Register(*PassRegistry::getPassRegistry());
}

std::unique_ptr<TargetMachine> makeTarget(StringRef InputTriple) {
  std::string Name = TripleName.empty() ? InputTriple.str() : TripleName;
  Triple Wanted(Name.empty() ? sys::getDefaultTargetTriple() : Triple::normalize(Name));
  std::string Why;
  const Target *Found = TargetRegistry::lookupTarget(codegen::getMArch(), Wanted, Why);
  if (!Found)
    fail(Why);
  std::optional<CodeGenOptLevel> Optimize = CodeGenOpt::parseLevel(Level);
  if (!Optimize)
    fail("-O takes 0 to 3");
  std::unique_ptr<TargetMachine> Machine(Found->createTargetMachine(
      Wanted, codegen::getCPUStr(), codegen::getFeaturesStr(),
      codegen::InitTargetOptionsFromCodeGenFlags(Wanted), codegen::getExplicitRelocModel(),
      codegen::getExplicitCodeModel(), *Optimize));
  if (Extended.getNumOccurrences())
    LLT::setUseExtended(Extended);
  return Machine;
}

/// Adds the passes that -run-pass names, and one that prints their result.
void addNamedPasses(legacy::PassManager &Passes, TargetMachine &Machine,
                    MachineModuleInfoWrapperPass *Functions, raw_ostream &Out) {
  TargetPassConfig *Config = Machine.createPassConfig(Passes);
  Passes.add(Config);
  Passes.add(Functions);
  Config->printAndVerify("");
  for (const std::string &Name : PassNames) {
    if (Name == "none")
      continue;
    const PassInfo *Info = PassRegistry::getPassRegistry()->getPassInfo(Name);
    if (!Info || !Info->getNormalCtor())
      fail("there is no pass named '" + Name + "'");
    Pass *Named = Info->createPass();
    std::string Banner = ("After " + Named->getPassName()).str();
    Passes.add(Named);
    Config->printAndVerify(Banner);
  }
  Config->setInitialized();
  Passes.add(createPrintMIRPass(Out));
  Passes.add(createFreeMachineFunctionPass());
}

} // namespace

int main(int Count, char **Arguments) {
  InitLLVM Crashes(Count, Arguments);
  registerTargetsAndPasses();
  cl::ParseCommandLineOptions(Count, Arguments, "A stand-in for llc\n");

  // The target is known only once the input's triple has been read, and it gives the data layout.
  std::unique_ptr<TargetMachine> Machine;
  auto Layout = [&](StringRef InputTriple, StringRef) -> std::optional<std::string> {
    Machine = makeTarget(InputTriple);
    return Machine->createDataLayout().getStringRepresentation();
  };
  auto SetAttributes = [](Function &F) {
    codegen::setFunctionAttributes(F, codegen::getCPUStr(), codegen::getFeaturesStr());
  };
  LLVMContext Context;
  SMDiagnostic Complaint;
  std::unique_ptr<MIRParser> MIR;
  std::unique_ptr<Module> IR;
  if (Language == "mir" || (Language.empty() && StringRef(Input).ends_with(".mir"))) {
    if ((MIR = createMIRParserFromFile(Input, Complaint, Context, SetAttributes)))
      IR = MIR->parseIRModule(Layout);
  } else {
    IR = parseIRFile(Input, Complaint, Context, ParserCallbacks(Layout));
  }
  if (!IR) {
    Complaint.print("llc", errs());
    return 1;
  }
  IR->setTargetTriple(Machine->getTargetTriple());
  if (verifyModule(*IR, &errs()))
    fail("the input's IR is invalid");
  for (Function &F : *IR)
    SetAttributes(F);

  std::error_code Failure;
  raw_fd_ostream Out(Output, Failure);
  if (Failure)
    fail(Output + ": " + Failure.message());
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(IR->getTargetTriple()));
  auto *Functions = new MachineModuleInfoWrapperPass(Machine.get());
  if (PassNames.empty()) {
    if (Machine->addPassesToEmitFile(Passes, Out, nullptr, codegen::getFileType(),
                                     /*DisableVerify=*/false, Functions))
      fail("the target cannot write this type of file");
  } else if (MIR) {
    addNamedPasses(Passes, *Machine, Functions, Out);
  } else {
    fail("-run-pass needs MIR");
  }
  Machine->getObjFileLowering()->Initialize(Functions->getMMI().getContext(), *Machine);
  if (MIR && MIR->parseMachineFunctions(*IR, Functions->getMMI()))
    return 1;
  Passes.run(*IR);
  return Context.getDiagHandlerPtr()->HasErrors;
}
