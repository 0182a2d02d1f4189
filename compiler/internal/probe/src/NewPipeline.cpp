// Builds and runs the pipeline of -enable-new-pm and -passes, and watches each
// pass in it.
#include "Diagnostics.h"
#include "Options.h"
#include "Pipelines.h"
#include "Report.h"
#include "Stages.h"
#include "Versions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MIRPrinter.h"
#include "llvm/CodeGen/MachineFunctionAnalysis.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineVerifier.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/CGPassBuilderOption.h"
#include "llvm/Target/TargetMachine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "RuntimeLibrary.h"
#include "llvm/CodeGen/LibcallLoweringInfo.h"
#endif
#include <map>

namespace llvm {
extern cl::opt<bool> PrintPipelinePasses; // No header of LLVM 19 declares it.
} // namespace llvm

using namespace llvm;

namespace probe {
namespace {

cl::opt<bool> DebugPasses("debug-pass-manager"), VerifyEach("verify-each");
#if LLVM_VERSION_MAJOR >= 21
cl::opt<RegAllocType, false, RegAllocTypeParser>
    Allocator("regalloc-npm", cl::init(RegAllocType::Unset));
#else
cl::opt<std::string> Allocator("regalloc-npm", cl::init("default"));
#endif

Function *functionOf(const Any &Unit) {
  const Function *F = nullptr;
  if (auto *IR = any_cast<const Function *>(&Unit))
    F = *IR;
  else if (auto *MF = any_cast<const MachineFunction *>(&Unit))
    F = &(*MF)->getFunction();
  else if (auto *L = any_cast<const Loop *>(&Unit))
    F = (*L)->getHeader()->getParent();
  return const_cast<Function *>(F);
}

/// Callbacks give only a pass's class, so its place in the pipeline is told by
/// how often that class has run on the same function.
class PassWatcher {
  Module &M;
  PassInstrumentationCallbacks &Callbacks;
  std::map<std::pair<StringRef, const Function *>, unsigned> Runs;
  std::map<std::tuple<StringRef, bool, unsigned>, unsigned> Numbers;
  Function *Current = nullptr;
  unsigned Depth = 0;

  static bool isPlumbing(StringRef Class) {
    return Class.contains("PassManager") || Class.contains("PassAdaptor") ||
           Class.contains("AnalysisPass<") || Class.starts_with("PrintMIR");
  }

  void before(StringRef Class, const Any &Unit) {
    if (isPlumbing(Class) || Depth++ > 0)
      return;
    Current = functionOf(Unit);
    auto [Known, IsNew] = Numbers.try_emplace(
        {Class, Current != nullptr, Runs[{Class, Current}]++});
    if (IsNew)
      Known->second =
          declarePass(Callbacks.getPassNameForClassName(Class), Class,
                      /*Scheduled=*/Class != "MachineVerifierPass");
    enterPass(Known->second, Current);
  }

  void after(StringRef Class) {
    if (isPlumbing(Class) || --Depth > 0)
      return;
    if (Current)
      reportFunction(*Current);
    else
      reportModule(M);
    leavePass();
  }

public:
  PassWatcher(Module &M, PassInstrumentationCallbacks &Callbacks)
      : M(M), Callbacks(Callbacks) {
    Callbacks.registerBeforeNonSkippedPassCallback(
        [this](StringRef Class, Any Unit) { before(Class, Unit); });
    auto After = [this](StringRef Class, auto &&...) { after(Class); };
    Callbacks.registerAfterPassCallback(After);
    Callbacks.registerAfterPassInvalidatedCallback(After);
  }
};

void check(Error Result) {
  if (Result)
    fail(toString(std::move(Result)));
}

void addNamedPasses(Compilation &C, PassBuilder &Builder,
                    ModulePassManager &Passes) {
  if (!C.MIR)
    fail("-passes needs MIR input: add -x mir");
  if (TargetPassConfig::hasLimitedCodeGenPipeline())
    fail("-passes cannot be used with " +
         TargetPassConfig::getLimitedCodeGenPipelineReason());
  check(Builder.parsePassPipeline(Passes, NewPMPipeline));
  Passes.addPass(PrintMIRPreparePass(C.Output));
  MachineFunctionPassManager Last;
  if (LLVM_VERSION_MAJOR >= 20 && !DisableVerify && !VerifyEach)
    Last.addPass(MachineVerifierPass());
  Last.addPass(PrintMIRPass(C.Output));
  Passes.addPass(createModuleToFunctionPassAdaptor(
      createFunctionToMachineFunctionPassAdaptor(std::move(Last))));
}

} // namespace

void runNewPipeline(Compilation &C) {
#if LLVM_VERSION_MAJOR >= 20
  TargetMachine &Machine = C.Machine;
#else
  auto &Machine = static_cast<LLVMTargetMachine &>(C.Machine);
#endif
  MachineModuleInfo MMI(&Machine);
  PassInstrumentationCallbacks Callbacks;
  StandardInstrumentations Standard(
      C.Module.getContext(), DebugPasses,
      !DisableVerify && (VerifyEach || LLVM_VERSION_MAJOR < 20));
  registerCodeGenCallback(Callbacks, Machine);

  MachineFunctionAnalysisManager OfMachineFunctions;
  LoopAnalysisManager OfLoops;
  FunctionAnalysisManager OfFunctions;
  CGSCCAnalysisManager OfSCCs;
  ModuleAnalysisManager OfModules;
  // The first registration of an analysis wins, and llc 22 changed the order.
#if LLVM_VERSION_MAJOR >= 22
  OfFunctions.registerPass([&] { return TargetLibraryAnalysis(C.Library); });
  OfModules.registerPass(
      [&] { return std::move(*newRuntimeLibrary<RuntimeLibraryAnalysis>(C)); });
  OfModules.registerPass([] { return LibcallLoweringModuleAnalysis(); });
#endif
  OfModules.registerPass([&] { return MachineModuleAnalysis(MMI); });
  PassBuilder Builder(&Machine, PipelineTuningOptions(), std::nullopt,
                      &Callbacks);
  Builder.registerModuleAnalyses(OfModules);
  Builder.registerCGSCCAnalyses(OfSCCs);
  Builder.registerFunctionAnalyses(OfFunctions);
  Builder.registerLoopAnalyses(OfLoops);
  Builder.registerMachineFunctionAnalyses(OfMachineFunctions);
  Builder.crossRegisterProxies(OfLoops, OfFunctions, OfSCCs, OfModules,
                               &OfMachineFunctions);
  Standard.registerCallbacks(Callbacks, &OfModules);

  PassWatcher Watching(C.Module, Callbacks);
  FindMachineFunction = [&](Function &F) -> const MachineFunction * {
    auto *Result = OfFunctions.getCachedResult<MachineFunctionAnalysis>(F);
    return Result ? &Result->getMF() : nullptr;
  };

  ModulePassManager Passes;
  if (NewPMPipeline.empty()) {
    CGPassBuilderOption Options = getCGPassBuilderOption();
    Options.DisableVerify = DisableVerify || VerifyEach;
    Options.DebugPM = DebugPasses;
    Options.RegAlloc = Allocator;
    const CodeGenFileType Type = codegen::getFileType();
    check(firstThatCompiles(
        Machine,
        PROBE_CHOICE(It.buildCodeGenPipeline(Passes, C.Output, nullptr, Type,
                                             Options, &Callbacks)),
        PROBE_CHOICE(It.buildCodeGenPipeline(Passes, OfModules, C.Output,
                                             nullptr, Type, Options,
                                             MMI.getContext(), &Callbacks))));
  } else {
    addNamedPasses(C, Builder, Passes);
  }

  if (PrintPipelinePasses) {
    Passes.printPipeline(outs(), [&](StringRef Class) {
      StringRef Name = Callbacks.getPassNameForClassName(Class);
      return Name.empty() ? Class : Name;
    });
    outs() << '\n';
    finish(C);
  }
  if (C.MIR) {
    if (C.MIR->parseMachineFunctions(C.Module, OfModules))
      leave(1);
    reportModule(C.Module);
  }
  cl::PrintOptionValues();
  Passes.run(C.Module, OfModules);
  finish(C);
}

} // namespace probe
