// Takes the source from stdin to the start of a pipeline, as llc does.
#include "Culprit.h"
#include "Diagnostics.h"
#include "Job.h"
#include "Options.h"
#include "Pipelines.h"
#include "Report.h"
#include "SourceLines.h"
#include "Stages.h"
#include "Versions.h"
#include "Why.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/Timer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace probe {
namespace {

/// Passes everything to stdout at once. The assembly streamer buffers only if
/// its stream does, so outs().tell() then says where each function starts.
class UnbufferedStdout : public raw_pwrite_stream {
  void write_impl(const char *Data, size_t Size) override {
    outs().write(Data, Size);
  }
  void pwrite_impl(const char *Data, size_t Size, uint64_t Offset) override {
    outs().pwrite(Data, Size, Offset);
  }
  uint64_t current_pos() const override { return outs().tell(); }

public:
  UnbufferedStdout() : raw_pwrite_stream(/*Unbuffered=*/true) {}
};

std::unique_ptr<TargetMachine> machineFor(StringRef SourceTriple) {
  Triple Settled;
  std::string Error;
  const Target *Backend = settleTarget(SourceTriple, Settled, Error);
  if (!Backend)
    fail(Error);
  return createTargetMachine(*Backend, Settled, codegen::getFeaturesStr());
}

void configure(TargetMachine &Machine, Module &M) {
  if (!ChosenTriple.empty())
    M.setTargetTriple(tripleArgument(Triple(Triple::normalize(ChosenTriple))));
  if (M.getCodeModel() && !codegen::getExplicitCodeModel())
    Machine.setCodeModel(*M.getCodeModel());
  if (auto Threshold = codegen::getExplicitLargeDataThreshold())
    Machine.setLargeDataThreshold(*Threshold);
  // Later LLVMs keep this in the module.
  if (FloatABI::ABIType ABI = codegen::getFloatABIForCalls();
      ABI != FloatABI::Default)
    firstThatCompiles(Machine.Options, PROBE_CHOICE(It.FloatABIType = ABI),
                      [](auto &) {});
  Machine.Options.ObjectFilenameForDebug = "-";
#if LLVM_VERSION_MAJOR >= 20
  Machine.Options.VerifyArgABICompliance = 0;
#endif
}

/// Empty before LLVM has -mtune.
StringRef tunedProcessor() {
  auto *Tune = static_cast<cl::opt<std::string> *>(
      cl::getRegisteredOptions().lookup("mtune"));
  return Tune ? StringRef(Tune->getValue()) : "";
}

/// Gives a function, or a module's functions, the attributes that flags ask
/// for.
template <class Unit> void applyFlags(Unit &U) {
  const std::string CPU = codegen::getCPUStr();
  const std::string Features = codegen::getFeaturesStr();
  firstThatCompiles(
      U, PROBE_CHOICE(codegen::setFunctionAttributes(CPU, Features, It)),
      PROBE_CHOICE(
          codegen::setFunctionAttributes(It, CPU, Features, tunedProcessor())));
}

bool usesNewPassManager(const TargetMachine &Machine) {
  if (!NewPMPipeline.empty() || EnableNewPM.getNumOccurrences())
    return !NewPMPipeline.empty() || EnableNewPM;
  return RunPasses.empty() &&
         firstThatCompiles(Machine, PROBE_CHOICE(It.shouldDefaultToNewPM()),
                           [](auto &) { return false; });
}

void verify(Module &M) {
  std::string Complaints;
  raw_string_ostream OS(Complaints);
  if (DisableVerify || !verifyModule(M, &OS))
    return;
  reportModule(M);
  fail(Complaints);
}

} // namespace

void compile() {
  const std::vector<std::string> Attributes = codegen::getMAttrs();
  if (codegen::getCPUStr() == "help" ||
      (!Attributes.empty() && Attributes[0] == "help")) {
    machineFor(""); // Prints the lists.
    leave(0);
  }

  LLVMContext Context;
  Context.setDiscardValueNames(DiscardNames);
  reportDiagnostics(Context);

  // The parser needs the data layout, which needs the triple that it has read.
  std::unique_ptr<TargetMachine> Machine;
  auto Layout = [&](StringRef SourceTriple, StringRef) {
    Machine = machineFor(SourceTriple);
    return std::optional(Machine->createDataLayout().getStringRepresentation());
  };
  SMDiagnostic Error;
  std::unique_ptr<MIRParser> MIR;
  std::unique_ptr<Module> M;
  watchVerifier(true); // The parser runs it on a module with debug information.
  if (Language == "mir") {
    MIR = createMIRParserFromFile("-", Error, Context, applyFlags<Function>);
    if (MIR)
      M = MIR->parseIRModule(Layout);
  } else {
    watchParser(job().Detailed);
    M = parseIRFile("-", Error, Context, ParserCallbacks(Layout));
    watchParser(false);
  }
  if (!M) {
    if (!Error.getMessage().empty())
      reportSourceError(Error);
    leave(1);
  }

  configure(*Machine, *M);
  prepareExperiment(*M);
  declareFunctions(*M);
  verify(*M);
  watchVerifier(false);
  applyFlags(*M);
  if (!MIR)
    reportModule(*M);

#if LLVM_VERSION_MAJOR >= 22
  TargetLibraryInfoImpl Library(M->getTargetTriple(), Machine->Options.VecLib);
#else
  TargetLibraryInfoImpl Library{Triple(M->getTargetTriple())};
#endif
  if (DisableLibCalls)
    Library.disableAllFunctions();

  UnbufferedStdout Output;
  Compilation C = {*M, MIR.get(), *Machine, Library, Output};
  if (usesNewPassManager(*Machine))
    runNewPipeline(C);
  runLegacyPipeline(C);
}

void finish(Compilation &C) {
  Event{Tag::Finished};
  if (AreStatisticsEnabled())
    PrintStatistics(errs());
  TimerGroup::printAll(errs());
  leave(C.Module.getContext().getDiagHandlerPtr()->HasErrors);
}

} // namespace probe
