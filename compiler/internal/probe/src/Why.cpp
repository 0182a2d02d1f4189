#include "Why.h"
#include "Job.h"
#include "Options.h"
#include "Report.h"

#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include <malloc.h>

using namespace llvm;

namespace probe {
namespace {

const Function *Subject;
bool IsPinned, IsAtStep;
unsigned Steps;

/// The target's selector keeps its subtarget in a private field, so it is
/// found by its value.
void findPointers(void *Object, size_t Size, const void *Value,
                  std::vector<const void **> &Found) {
  auto *Words = static_cast<const void **>(Object);
  for (size_t I = 0; I < Size / sizeof *Words; ++I)
    if (Words[I] == Value)
      Found.push_back(&Words[I]);
}

/// Some targets, such as NVPTX, have one subtarget whatever a function asks
/// for. The new machine lives until the process ends.
const TargetSubtargetInfo *ofAnotherMachine(const TargetMachine &Machine,
                                            StringRef Processor,
                                            StringRef Change,
                                            const Function &F) {
  std::string Features = codegen::getFeaturesStr();
  if (!Features.empty() && !Change.empty())
    Features += ',';
  return Machine.getTarget()
      .createTargetMachine(tripleArgument(Machine.getTargetTriple()),
                           Processor.empty() ? Machine.getTargetCPU()
                                             : Processor,
                           Features + Change.str(), Machine.Options,
                           Machine.getRelocationModel(), Machine.getCodeModel(),
                           Machine.getOptLevel())
      ->getSubtargetImpl(F);
}

/// Asks the real predicates about each candidate's real subtarget. Some
/// subtargets end the process, so each verdict is an event of its own.
[[noreturn]] void survey(SelectionDAGISel &Selector) {
  MachineFunction &MF = *Selector.MF;
  std::vector<const void **> Pointers;
  void *Whole = &Selector;
  findPointers(Whole, malloc_usable_size(Whole), &MF.getSubtarget(), Pointers);
  findPointers(&MF, sizeof MF, &MF.getSubtarget(), Pointers);

  const TargetMachine &Machine = MF.getTarget();
  const TargetSubtargetInfo *Current = &MF.getSubtarget();
  Function &F = MF.getFunction();
  const AttributeList Original = F.getAttributes();
  const std::string Own =
      F.getFnAttribute("target-features").getValueAsString().str();
  for (const auto &[Processor, Change] : job().Experiment->Candidates) {
    F.setAttributes(Original);
    std::string Features = Own;
    if (!Processor.empty()) {
      F.addFnAttr("target-cpu", Processor);
      if (IsPinned)
        Features = codegen::getFeaturesStr();
    }
    if (!Features.empty() && !Change.empty())
      Features += ',';
    F.addFnAttr("target-features", Features + Change);

    const TargetSubtargetInfo *Subtarget = Machine.getSubtargetImpl(F);
    if (Subtarget == Current && !(Processor.empty() && Change.empty()))
      Subtarget = ofAnotherMachine(Machine, Processor, Change, F);
    for (const void **Pointer : Pointers)
      *Pointer = Subtarget;
    std::string Holds, Bits;
    for (unsigned Number : job().Experiment->Predicates)
      Holds += Selector.CheckPatternPredicate(Number) ? '1' : '0';
    for (const auto &Feature : Subtarget->getAllProcessorFeatures())
      Bits += Subtarget->hasFeature(Feature.Value) ? '1' : '0';
    Event(Tag::Verdict) << Holds << Bits;
  }
  leave(0);
}

} // namespace

void prepareExperiment(Module &M) {
  if (!job().Experiment)
    return;
  // What an alias or an ifunc names must stay a definition.
  SmallPtrSet<const GlobalObject *, 4> Needed;
  for (const GlobalAlias &Alias : M.aliases())
    Needed.insert(Alias.getAliaseeObject());
  for (const GlobalIFunc &IFunc : M.ifuncs())
    Needed.insert(IFunc.getResolverFunction());

  unsigned Index = 0;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    bool HasProcessor = F.hasFnAttribute("target-cpu");
    if (job().Experiment->Unpinned && HasProcessor) {
      F.removeFnAttr("target-cpu");
      F.removeFnAttr("target-features");
    }
    if (Index++ == job().Experiment->Index) {
      Subject = &F;
      IsPinned = HasProcessor;
    } else if (job().Experiment->Alone && !Needed.contains(&F)) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  }
}

void beforeSelection(SelectionDAGISel &Selector) {
  if (!job().Experiment)
    return;
  // A pass may have put a new function of the same name in its place.
  const Function &F = Selector.MF->getFunction();
  if (F.hasName() ? F.getName() != job().Experiment->Function : &F != Subject)
    return;
  IsAtStep = ++Steps == job().Experiment->Step;
  if (IsAtStep && !job().Experiment->Candidates.empty())
    survey(Selector);
}

void afterSelection() {
  // An instruction that the subtarget lacks would crash the later passes.
  if (IsAtStep)
    leave(0);
}

bool isForced(CheckKind Kind, unsigned Predicate, unsigned NodeID) {
  if (!IsAtStep || !job().Experiment->Candidates.empty())
    return false;
  const std::optional<unsigned> &Node = job().Experiment->Node;
  return (Node ? Kind == OfNode && NodeID == *Node : Kind == OfSubtarget) &&
         is_contained(job().Experiment->Predicates, Predicate);
}

} // namespace probe
