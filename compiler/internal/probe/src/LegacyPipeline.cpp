// Builds and runs llc's usual pipeline, and watches each pass in it.
#include "Batch.h"
#include "Diagnostics.h"
#include "Hooks.h"
#include "Job.h"
#include "Options.h"
#include "Pipelines.h"
#include "Report.h"
#include "Stages.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/CallGraphSCCPass.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopPass.h"
#include "llvm/Analysis/RegionInfo.h"
#include "llvm/Analysis/RegionPass.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassTimingInfo.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetLoweringObjectFile.h"
#include "llvm/Target/TargetMachine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "RuntimeLibrary.h"
#endif

using namespace llvm;

namespace probe {
namespace {

#if LLVM_VERSION_MAJOR >= 20
using CodeGenMachine = TargetMachine;
#else
using CodeGenMachine = LLVMTargetMachine;
#endif

struct KnownPass {
  AnalysisID ID = nullptr;
  unsigned Number = 0;
  bool IsStage = false;
};

DenseMap<const Pass *, KnownPass> KnownPasses;
const Pass *AssemblyPrinter;
bool IsInsidePass;

/// Analyses, printers, clean-up and the machine verifier are no stages. Some
/// passes that transform are registered as analyses, but those do not preserve
/// everything.
bool isStage(const Pass &P, const PassInfo *Info) {
  StringRef Argument = Info ? Info->getPassArgument() : "";
  if (Argument == "machineverifier" || P.getPassID() == &MIRPrintingPassID ||
      P.getPassName() == "Free MachineFunction" ||
      Argument == "stack-frame-layout" || Argument == "machineinstr-printer" ||
      Argument.starts_with("print-"))
    return false;
  if (!Info || !Info->isAnalysis())
    return true;
  AnalysisUsage Usage;
  P.getAnalysisUsage(Usage);
  return !Usage.getPreservesAll();
}

KnownPass declare(const Pass &P, bool Scheduled) {
  const PassInfo *Info = Pass::lookupPassInfo(P.getPassID());
  unsigned Number = declarePass(Info ? Info->getPassArgument() : "",
                                P.getPassName(), Scheduled);
  return KnownPasses[&P] = {P.getPassID(), Number, isStage(P, Info)};
}

KnownPass identify(const Pass &P) {
  // The manager deletes a redundant pass, and another may get its address.
  KnownPass Known = KnownPasses.lookup(&P);
  return Known.ID == P.getPassID() ? Known : declare(P, /*Scheduled=*/false);
}

void hook(Pass *P);

/// Declares passes in the order in which -stop-after counts them.
struct Pipeline : legacy::PassManager {
  std::vector<const Pass *> Added;

  void add(Pass *P) override {
    declare(*P, /*Scheduled=*/true);
    hook(P);
    Added.push_back(P);
    PassManager::add(P);
  }
};

/// Runs a pass on F, or on several functions, and has Report say what it left.
bool observe(const Pass &P, Function *F, function_ref<bool()> Run,
             function_ref<void()> Report) {
  if (IsInsidePass)
    return Run(); // Whatever a pass runs itself is part of its work.
  KnownPass Known = identify(P);
  enterPass(Known.Number, F);
  IsInsidePass = true;
  bool Changed = Run();
  IsInsidePass = false;
  if (Known.IsStage)
    Report();
  leavePass();
  return Changed;
}

PROBE_VIRTUAL(Passes, ModulePass, runOnModule, bool, RunOnModule, ModulePass *P,
              Module &M) {
  return observe(
      *P, nullptr, [&] { return RunOnModule::callOriginal(P, M); },
      [&] { reportModule(M); });
}

PROBE_VIRTUAL(Passes, CallGraphSCCPass, runOnSCC, bool, RunOnSCC,
              CallGraphSCCPass *P, CallGraphSCC &SCC) {
  return observe(
      *P, nullptr, [&] { return RunOnSCC::callOriginal(P, SCC); },
      [&] {
        for (CallGraphNode *Node : SCC)
          if (Function *F = Node->getFunction(); F && !F->isDeclaration())
            reportFunction(*F);
      });
}

PROBE_VIRTUAL(Passes, FunctionPass, runOnFunction, bool, RunOnFunction,
              FunctionPass *P, Function &F) {
  uint64_t Begin = outs().tell();
  return observe(
      *P, &F, [&] { return RunOnFunction::callOriginal(P, F); },
      [&] {
        if (P != AssemblyPrinter)
          return reportFunction(F);
        outs().flush();
        if (outs().tell() > Begin)
          reportAssembly(F, Begin, outs().tell());
      });
}

PROBE_VIRTUAL(Passes, LoopPass, runOnLoop, bool, RunOnLoop, LoopPass *P,
              Loop *L, LPPassManager &Manager) {
  Function *F = L->getHeader()->getParent();
  return observe(
      *P, F, [&] { return RunOnLoop::callOriginal(P, L, Manager); },
      [&] { reportFunction(*F); });
}

PROBE_VIRTUAL(Passes, RegionPass, runOnRegion, bool, RunOnRegion, RegionPass *P,
              Region *R, RGPassManager &Manager) {
  Function *F = R->getEntry()->getParent();
  return observe(
      *P, F, [&] { return RunOnRegion::callOriginal(P, R, Manager); },
      [&] { reportFunction(*F); });
}

void hook(Pass *P) {
  if (P->getAsPMDataManager())
    return;
  switch (P->getPassKind()) {
  case PT_Module:
    return RunOnModule::hook(static_cast<ModulePass *>(P));
  case PT_CallGraphSCC:
    return RunOnSCC::hook(static_cast<CallGraphSCCPass *>(P));
  case PT_Function:
    return RunOnFunction::hook(static_cast<FunctionPass *>(P));
  case PT_Loop:
    return RunOnLoop::hook(static_cast<LoopPass *>(P));
  case PT_Region:
    return RunOnRegion::hook(static_cast<RegionPass *>(P));
  case PT_PassManager:
    return;
  }
}

void addNamedPasses(Compilation &C, Pipeline &Passes,
                    MachineModuleInfoWrapperPass *MachineInfo) {
  if (!C.MIR)
    fail("-run-pass needs MIR input: add -x mir");
  if (TargetPassConfig::hasLimitedCodeGenPipeline())
    fail("-run-pass cannot be used with " +
         TargetPassConfig::getLimitedCodeGenPipelineReason());
  TargetPassConfig *Config =
      static_cast<CodeGenMachine &>(C.Machine).createPassConfig(Passes);
  Config->setDisableVerify(DisableVerify);
  Passes.add(Config);
  Passes.add(MachineInfo);
  Config->printAndVerify("");
  for (const std::string &Name : RunPasses) {
    if (Name.empty() || Name == "none")
      continue;
    const PassInfo *Info = PassRegistry::getPassRegistry()->getPassInfo(Name);
    if (!Info || !Info->getNormalCtor())
      fail("run-pass " + Name + " is not registered");
    Pass *P = Info->createPass();
    std::string Banner = ("After " + P->getPassName()).str();
    Config->addMachinePrePasses();
    Passes.add(P);
    Config->addMachinePostPasses(Banner);
  }
  Config->setInitialized();
  Passes.add(createPrintMIRPass(C.Output));
  Passes.add(createFreeMachineFunctionPass());
}

void addTargetPasses(Compilation &C, Pipeline &Passes,
                     MachineModuleInfoWrapperPass *MachineInfo) {
  if (C.Machine.addPassesToEmitFile(Passes, C.Output, nullptr,
                                    codegen::getFileType(), DisableVerify,
                                    MachineInfo))
    fail("target does not support generation of this file type");
  // Only the pass that frees machine functions comes after the printer.
  if (TargetPassConfig::willCompleteCodeGenPipeline() &&
      Passes.Added.size() >= 2) {
    AssemblyPrinter = Passes.Added.end()[-2];
    Event(Tag::Printer) << KnownPasses[AssemblyPrinter].Number;
  }
}

} // namespace

// Every kind of pass manager asks for a pass's timer just before it runs it.
// This finds the passes that the manager itself has added.
PROBE_WRAP(RequiredPasses, "_ZN4llvm12getPassTimerEPNS_4PassE", Timer *,
           GetPassTimer, Pass *P) {
  hook(P);
  return realGetPassTimer(P);
}

void runLegacyPipeline(Compilation &C) {
  Pipeline Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(C.Library));
#if LLVM_VERSION_MAJOR >= 22
  Passes.add(newRuntimeLibrary<RuntimeLibraryInfoWrapper>(C));
#endif

  auto *MachineInfo = new MachineModuleInfoWrapperPass(
      static_cast<CodeGenMachine *>(&C.Machine));
  MachineModuleInfo &MMI = MachineInfo->getMMI();
  FindMachineFunction = [&](Function &F) { return MMI.getMachineFunction(F); };
  // This serves until the first pass starts, and MMI installs its own.
  MMI.getContext().setDiagnosticHandler(
      [](const SMDiagnostic &Error, auto &&...) { fail(Error.getMessage()); });

  if (RunPasses.empty())
    addTargetPasses(C, Passes, MachineInfo);
  else
    addNamedPasses(C, Passes, MachineInfo);

  if (TargetLoweringObjectFile *Lowering = C.Machine.getObjFileLowering())
    Lowering->Initialize(MMI.getContext(), C.Machine);
  if (C.MIR) {
    if (C.MIR->parseMachineFunctions(C.Module, MMI))
      leave(1);
    reportModule(C.Module);
  }
  cl::PrintOptionValues();
  Passes.run(C.Module);
  if (job().Batch.empty() ||
      C.Module.getContext().getDiagHandlerPtr()->HasErrors)
    finish(C);
}

void forgetPasses() {
  KnownPasses.clear();
  IsInsidePass = false;
}

} // namespace probe
