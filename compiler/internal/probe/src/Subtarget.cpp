// Reports LLVM's tables of targets, processors and features.
#include "Job.h"
#include "Options.h"
#include "Report.h"
#include "Versions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace probe {

/// Stdin holds bitcode, or else just the triple that a text source names.
static std::string sourceTriple() {
  auto Input = MemoryBuffer::getSTDIN();
  if (!Input)
    return "";
  StringRef Bytes = (*Input)->getBuffer();
  if (!isBitcode(Bytes.bytes_begin(), Bytes.bytes_end()))
    return Bytes.str();
  return expectedToOptional(getBitcodeTargetTriple(**Input)).value_or("");
}

static void reportTargets() {
  for (const Target &Backend : TargetRegistry::targets()) {
    if (!Backend.hasTargetMachine())
      continue;
    StringRef Name = Backend.getName(), Architecture = Name;
    if (Triple(Name).getArch() == Triple::UnknownArch)
      Architecture =
          Triple::getArchTypeName(Triple::getArchTypeForLLVMName(Name));
    Event(Tag::Target) << Name << Backend.getShortDescription() << Architecture;
  }
}

static void reportBits(bool IsFromCodeGen, const MCSubtargetInfo &Info,
                       ArrayRef<SubtargetFeatureKV> Table) {
  std::string Bits;
  for (const SubtargetFeatureKV &Feature : Table)
    Bits += Info.hasFeature(Feature.Value) ? '1' : '0';
  Event(Tag::FeatureBits) << IsFromCodeGen << Bits;
}

template <class Row> static StringRef keyOf(const Row &R) {
  return firstThatCompiles(R, PROBE_CHOICE(It.Key), PROBE_CHOICE(It.key()));
}

void describeSubtarget() {
  reportTargets();
  Triple Settled;
  std::string Error;
  const Target *Backend = settleTarget(sourceTriple(), Settled, Error);
  if (!Backend)
    leave(0);

  auto FromTables = [&](StringRef CPU, StringRef Features) {
#if LLVM_VERSION_MAJOR >= 22
    return Backend->createMCSubtargetInfo(Settled, CPU, Features);
#else
    return Backend->createMCSubtargetInfo(Settled.str(), CPU, Features);
#endif
  };
  const MCSubtargetInfo *Generic = FromTables("", "");
  if (!Generic)
    leave(0);
  for (const SubtargetSubTypeKV &CPU : Generic->getAllProcessorDescriptions())
    Event(Tag::Processor) << keyOf(CPU);
  ArrayRef<SubtargetFeatureKV> Table = Generic->getAllProcessorFeatures();
  for (const SubtargetFeatureKV &Feature : Table)
    Event(Tag::Feature) << keyOf(Feature)
                        << firstThatCompiles(Feature, PROBE_CHOICE(It.Desc),
                                             PROBE_CHOICE(It.desc()));

  // The processor's features, those with a function's own, and those after each
  // entry of -mattr. -mcpu=native puts the host's in front.
  std::vector<std::string> List = codegen::getFeatureList(), Steps;
  size_t Given = List.size() - codegen::getMAttrs().size();
  if (job().Experiment) {
    Steps.push_back(join(List.begin(), List.begin() + Given, ","));
    List.insert(List.begin() + Given++,
                job().Experiment->Candidates.front().Features);
  }
  for (size_t N = Given; N <= List.size(); ++N)
    Steps.push_back(join(List.begin(), List.begin() + N, ","));

  for (StringRef Features : Steps)
    reportBits(false, *FromTables(codegen::getCPUStr(), Features), Table);

  // Code generators turn on more features than the tables say, but they also
  // abort on some combinations. So they are asked last.
  LLVMContext Context;
  Module M("", Context);
  Function *F =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                       Function::ExternalLinkage, "f", M);
  for (StringRef Features : Steps) {
    auto Machine = createTargetMachine(*Backend, Settled, Features);
    if (const TargetSubtargetInfo *Info = Machine->getSubtargetImpl(*F))
      reportBits(true, *Info, Table);
  }
  leave(0);
}

} // namespace probe
