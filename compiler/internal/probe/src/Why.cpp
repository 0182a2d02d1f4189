#include "Why.h"
#include "Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include <malloc.h>

using namespace llvm;

namespace probe {
namespace {

struct {
  bool IsOn = false;
  unsigned Index = 0; // of the function, among the definitions
  std::string Name;
  bool Alone = false, Unpinned = false;
  unsigned Step = 0; // among the function's selections, from 1
  std::vector<unsigned> Predicates;
  // Each is PROCESSOR:FEATURES. Without any, the predicates are forced.
  std::vector<std::string> Candidates;
} Experiment;

const Function *Subject;
bool IsPinned, IsAtStep;
unsigned Steps;

unsigned toNumber(StringRef Word) {
  unsigned Number = 0;
  Word.getAsInteger(10, Number);
  return Number;
}

/// The target's selector keeps its subtarget in a private field, so it is
/// found by its value.
void findPointers(void *Object, size_t Size, const void *Value,
                  std::vector<const void **> &Found) {
  auto *Words = static_cast<const void **>(Object);
  for (size_t I = 0; I < Size / sizeof *Words; ++I)
    if (Words[I] == Value)
      Found.push_back(&Words[I]);
}

/// Asks the real predicates about each candidate's real subtarget. Some
/// subtargets end the process, so each verdict is an event of its own.
[[noreturn]] void survey(SelectionDAGISel &Selector) {
  MachineFunction &MF = *Selector.MF;
  std::vector<const void **> Pointers;
  void *Whole = &Selector;
  findPointers(Whole, malloc_usable_size(Whole), &MF.getSubtarget(), Pointers);
  findPointers(&MF, sizeof MF, &MF.getSubtarget(), Pointers);

  Function &F = MF.getFunction();
  const AttributeList Original = F.getAttributes();
  const std::string Own =
      F.getFnAttribute("target-features").getValueAsString().str();
  for (StringRef Candidate : Experiment.Candidates) {
    auto [Processor, Change] = Candidate.split(':');
    F.setAttributes(Original);
    std::string Features = Own;
    if (!Processor.empty()) {
      F.addFnAttr("target-cpu", Processor);
      if (IsPinned)
        Features = codegen::getFeaturesStr();
    }
    if (!Features.empty() && !Change.empty())
      Features += ',';
    F.addFnAttr("target-features", Features + Change.str());

    const TargetSubtargetInfo *Subtarget = MF.getTarget().getSubtargetImpl(F);
    for (const void **Pointer : Pointers)
      *Pointer = Subtarget;
    std::string Holds, Bits;
    for (unsigned Number : Experiment.Predicates)
      Holds += Selector.CheckPatternPredicate(Number) ? '1' : '0';
    for (const auto &Feature : Subtarget->getAllProcessorFeatures())
      Bits += Subtarget->hasFeature(Feature.Value) ? '1' : '0';
    Event(Tag::Verdict) << Holds << Bits;
  }
  leave(0);
}

} // namespace

void readExperiment(StringRef Job) {
  SmallVector<StringRef> Lines, Numbers, Candidates;
  Job.split(Lines, '\n', /*MaxSplit=*/7);
  if (Lines.size() != 8 || Lines[0] != "why")
    return;
  Experiment.IsOn = true;
  Experiment.Index = toNumber(Lines[1]);
  Experiment.Alone = Lines[2] == "true";
  Experiment.Unpinned = Lines[3] == "true";
  Experiment.Step = toNumber(Lines[4]);
  SplitString(Lines[5], Numbers);
  for (StringRef Number : Numbers)
    Experiment.Predicates.push_back(toNumber(Number));
  SplitString(Lines[6], Candidates);
  for (StringRef Candidate : Candidates)
    Experiment.Candidates.push_back(Candidate.str());
  Experiment.Name = Lines[7].str();
}

void prepareExperiment(Module &M) {
  if (!Experiment.IsOn)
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
    if (Experiment.Unpinned && HasProcessor) {
      F.removeFnAttr("target-cpu");
      F.removeFnAttr("target-features");
    }
    if (Index++ == Experiment.Index) {
      Subject = &F;
      IsPinned = HasProcessor;
    } else if (Experiment.Alone && !Needed.contains(&F)) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  }
}

void beforeSelection(SelectionDAGISel &Selector) {
  if (Experiment.Step == 0)
    return;
  // A pass may have put a new function of the same name in its place.
  const Function &F = Selector.MF->getFunction();
  if (F.hasName() ? F.getName() != Experiment.Name : &F != Subject)
    return;
  IsAtStep = ++Steps == Experiment.Step;
  if (IsAtStep && !Experiment.Candidates.empty())
    survey(Selector);
}

void afterSelection() {
  // An instruction that the subtarget lacks would crash the later passes.
  if (IsAtStep)
    leave(0);
}

bool isForced(unsigned Predicate) {
  return IsAtStep && Experiment.Candidates.empty() &&
         is_contained(Experiment.Predicates, Predicate);
}

} // namespace probe
