#include "Options.h"
#include "Diagnostics.h"
#include "Job.h"
#include "Report.h"
#include "Versions.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/LinkAllAsmWriterComponents.h"
#include "llvm/CodeGen/LinkAllCodegenComponents.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace probe {

static codegen::RegisterCodeGenFlags CodeGenFlags;

cl::opt<std::string> Language("x"), ChosenTriple("mtriple"),
    NewPMPipeline("passes");
cl::opt<bool> DisableVerify("disable-verify"),
    DisableLibCalls("disable-simplify-libcalls"),
    DiscardNames("discard-value-names"), EnableNewPM("enable-new-pm");
cl::list<std::string> RunPasses("run-pass", cl::CommaSeparated);

static cl::alias ShortPipeline("p", cl::aliasopt(NewPMPipeline),
                               cl::desc("Alias for -passes"));
static cl::opt<char> OptLevel("O", cl::Prefix, cl::init('2'));
static cl::opt<std::string> Binutils("binutils-version"),
    SplitDwarfFile("split-dwarf-file");
static cl::opt<bool> ShowEncoding("show-mc-encoding"),
    VerboseAsm("asm-verbose", cl::init(true)),
    PreserveComments("preserve-as-comments", cl::init(true)),
    DwarfDirectory("dwarf-directory", cl::init(true));
#if LLVM_VERSION_MAJOR >= 21
static cl::opt<unsigned> AsmVariant("output-asm-variant");
static cl::list<std::string> PrinterOptions("M");
#else
static cl::opt<bool> DebugIterators("try-experimental-debuginfo-iterators");
#endif
#if LLVM_VERSION_MAJOR >= 22
enum class Profile { None, Sample };
static cl::opt<Profile> ProfileKind(
    "pgo-kind",
    cl::values(clEnumValN(Profile::None, "nopgo", ""),
               clEnumValN(Profile::Sample, "pgo-sample-use-pipeline", "")));
#endif

// These are accepted and have no effect: none changes what llc prints on
// stdout.
static cl::opt<bool> CompileTwice("compile-twice"),
    RemarkHotness("pass-remarks-with-hotness");
static cl::opt<std::string> RemarkThreshold("pass-remarks-hotness-threshold"),
    RemarkFilter("pass-remarks-filter"), RemarkFormat("pass-remarks-format"),
    TraceGranularity("time-trace-granularity");

// These are declared only to be refused. Options that use files are refused
// in Go, and never get here.
static cl::list<std::string> Inputs(cl::Positional);
static cl::opt<std::string> Repeats("time-compilations");

void initializeLLVM() {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  // A pass must be registered before an option such as -stop-after names it.
  for (auto *Register : {
           initializeCore,
           initializeCodeGen,
           initializeScalarOpts,
           initializeVectorization,
           initializeTransformUtils,
           initializeLowerIntrinsicsPass,
           initializePostInlineEntryExitInstrumenterPass,
           initializeUnreachableBlockElimLegacyPassPass,
           initializeExpandReductionsPass,
           initializeHardwareLoopsLegacyPass,
           initializeReplaceWithVeclibLegacyPass,
           initializeScavengerTestPass,
#if LLVM_VERSION_MAJOR < 20
           initializeExpandVectorPredicationPass,
#endif
       })
    Register(*PassRegistry::getPassRegistry());
}

[[noreturn]] static void refuse(const Twine &Reason) {
  Event(Tag::Refused) << Reason.str();
  leave(1);
}

void parseOptions() {
  reportFatalErrors();
  std::vector<const char *> Words = {"llc"};
  for (const std::string &Flag : job().Flags)
    Words.push_back(Flag.c_str());
  cl::ParseCommandLineOptions(Words.size(), Words.data(),
                              "llvm system compiler\n");

  if (!Inputs.empty())
    refuse("\"" + Inputs.front() +
           "\" is not a flag: the source is the only input, so remove it");
  if (Repeats.getNumOccurrences())
    refuse("-time-compilations is not supported: remove it");
  if (codegen::getFileType() == CodeGenFileType::ObjectFile)
    refuse("-filetype=obj gives no text to show: remove it, and add "
           "-show-mc-encoding to see the bytes");

  if (!CodeGenOpt::parseLevel(OptLevel))
    fail("invalid optimization level: give -O0, -O1, -O2 or -O3");
  if (Language != "" && Language != "ir" && Language != "mir")
    fail("invalid input language: give -x ir or -x mir");
  if (!Binutils.empty() &&
      !Regex("^(none|0*[1-9][0-9]*(\\.[0-9]+)?)$").match(Binutils))
    fail("invalid -binutils-version: give none or MAJOR.MINOR");
  if (!NewPMPipeline.empty() && !RunPasses.empty())
    fail("-run-pass cannot be used with -passes");
}

const Target *settleTarget(StringRef SourceTriple, Triple &Settled,
                           std::string &Error) {
  std::string Name = ChosenTriple.empty() ? SourceTriple.str()
                                          : Triple::normalize(ChosenTriple);
  Settled = Triple(Name.empty() ? sys::getDefaultTargetTriple() : Name);
  const Target *Found =
      TargetRegistry::lookupTarget(codegen::getMArch(), Settled, Error);
  Event(Tag::Triple) << Settled.str();
  return Found;
}

static TargetOptions targetOptions(const Triple &Settled) {
  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(Settled);
  if (Options.XCOFFReadOnlyPointers &&
      !(Settled.isOSAIX() && Options.DataSections))
    fail("-mxcoff-roptr needs an AIX target and -data-sections");
  firstThatCompiles(
      Options,
      PROBE_CHOICE(It.MCOptions.BinutilsVersion =
                       It.MCOptions.parseBinutilsVersion(Binutils)),
      PROBE_CHOICE(
          It.BinutilsVersion =
              Deferred<TargetMachine, decltype(It)>::parseBinutilsVersion(
                  Binutils)));

  MCTargetOptions &MC = Options.MCOptions;
  MC.AsmVerbose = VerboseAsm;
  MC.PreserveAsmComments = PreserveComments;
  MC.ShowMCEncoding = ShowEncoding;
  MC.SplitDwarfFile = SplitDwarfFile;
  MC.MCUseDwarfDirectory = !DwarfDirectory.getNumOccurrences()
                               ? MCTargetOptions::DefaultDwarfDirectory
                           : DwarfDirectory
                               ? MCTargetOptions::EnableDwarfDirectory
                               : MCTargetOptions::DisableDwarfDirectory;
#if LLVM_VERSION_MAJOR >= 21
  MC.InstPrinterOptions = PrinterOptions;
  if (AsmVariant.getNumOccurrences())
    MC.OutputAsmVariant = AsmVariant;
#endif
  return Options;
}

std::unique_ptr<TargetMachine> createTargetMachine(const Target &Backend,
                                                   const Triple &Settled,
                                                   StringRef Features) {
  std::unique_ptr<TargetMachine> Machine(Backend.createTargetMachine(
      tripleArgument(Settled), codegen::getCPUStr(), Features,
      targetOptions(Settled), codegen::getExplicitRelocModel(),
      codegen::getExplicitCodeModel(), *CodeGenOpt::parseLevel(OptLevel)));
  if (!Machine)
    fail(Twine("the target ") + Backend.getName() + " generates no code");
#if LLVM_VERSION_MAJOR >= 22
  if (ProfileKind == Profile::Sample)
    Machine->setPGOOption(PGOOptions("", "", "", "", PGOOptions::SampleUse));
#endif
  return Machine;
}

} // namespace probe
