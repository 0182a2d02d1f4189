#include "Stages.h"
#include "Batch.h"
#include "Fingerprints.h"
#include "GlobalISel.h"
#include "Instructions.h"
#include "MachineInstrs.h"
#include "MachineText.h"
#include "Report.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/ValueHandle.h"
#include <deque>

using namespace llvm;

namespace probe {

std::function<const MachineFunction *(Function &)> FindMachineFunction;

namespace {

struct Record {
  unsigned Number;
  std::string Name; // in the module now; empty for an unnamed function
  WeakVH Definition;
  Fingerprint Reported;           // of its latest text
  Fingerprint Printed, PrintedIn; // of the IR in that, and of its module
  bool IsMachine = false, IsRemoved = false;
};

std::vector<std::string> PassArguments;
std::deque<Record> Records;
Record *Latest;
StringMap<Record *> ByName;
DenseMap<const Function *, Record *> ByAddress;
std::unique_ptr<ModuleSlotTracker> Slots;
/// Walking the module after each pass on each function would be quadratic. So
/// this is kept until a module pass runs, or some function changes.
std::optional<Fingerprint> ModuleFingerprint;

/// Passes rebuild functions under the same name, and rename others in place,
/// so a function is known first by its name and then by its address.
Record *find(Function &F) {
  if (Record *Namesake = ByName.lookup(F.getName()))
    return Namesake;
  Record *Same = ByAddress.lookup(&F);
  if (Same && Same->Definition == &F && !F.getParent()->getFunction(Same->Name))
    return Same;
  return nullptr;
}

Record &declare(Function &F, bool IsFromSource) {
  std::string Name = F.getName().str();
  if (Name.empty()) {
    raw_string_ostream Operand(Name);
    F.printAsOperand(Operand, /*PrintType=*/false);
    Name.erase(0, 1);
  }
  auto Attribute = [&](StringRef Key) {
    return IsFromSource ? F.getFnAttribute(Key).getValueAsString() : "";
  };
  Event(Tag::Function) << Name << Attribute("target-cpu")
                       << Attribute("target-features");
  Record &New = Records.emplace_back();
  New.Number = Records.size() - 1;
  return New;
}

Record &recordOf(Function &F, bool IsFromSource = false) {
  // Hundreds of passes in a row ask for one function.
  if (Latest && Latest->Definition == &F && F.hasName() &&
      Latest->Name == F.getName())
    return *Latest;
  Record *R = find(F);
  if (!R)
    R = &declare(F, IsFromSource);
  if (R->Name != F.getName()) {
    ByName.erase(R->Name);
    R->Name = F.getName().str();
    if (F.hasName())
      ByName[R->Name] = R;
  }
  R->Definition = &F;
  ByAddress[&F] = R;
  return *(Latest = R);
}

bool mayPrintDifferently(Record &R, const Function &F) {
  Fingerprint Now = fingerprint(F);
  bool Changed = std::exchange(R.Printed, Now) != Now;
  if (Changed || !ModuleFingerprint)
    ModuleFingerprint = fingerprint(*F.getParent());
  Changed |= R.PrintedIn != *ModuleFingerprint;
  R.PrintedIn = *ModuleFingerprint;
  return Changed;
}

TextChange printIR(const Function &F) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS.SetBufferSize(4096); // Appending each token costs more than copying.
  F.print(OS);
  OS.flush();
  TextChange Whole;
  Whole.Hash = {Whole.insert(Text), Text.size()};
  return Whole;
}

/// Returns an empty text unless it changed. Passes that change it may say they
/// did not.
TextChange newText(Record &R, const Function &F, const MachineFunction *MF) {
  if (!MF && !mayPrintDifferently(R, F))
    return {};
  TextChange Text =
      MF ? printMachineFunction(*MF, slotsOf(F), R.Reported) : printIR(F);
  if (std::exchange(R.Reported, Text.Hash) == Text.Hash)
    return {};
  return Text;
}

void reportRemoval(Record &R) {
  if (!std::exchange(R.IsRemoved, true))
    Event(Tag::Removed) << R.Number;
}

} // namespace

ModuleSlotTracker &slotsOf(const Function &F) {
  if (!Slots)
    Slots = std::make_unique<ModuleSlotTracker>(F.getParent());
  if (Slots->getCurrentFunction() != &F)
    forgetMachineText();
  Slots->incorporateFunction(F);
  return *Slots;
}

void forgetStages() {
  PassArguments.clear();
  Records.clear();
  Latest = nullptr;
  ByName.clear();
  ByAddress.clear();
}

void declareFunctions(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      recordOf(F, /*IsFromSource=*/true);
}

unsigned declarePass(StringRef Argument, StringRef Title, bool Scheduled) {
  PassArguments.push_back(Argument.str());
  Event(Tag::Pass) << Argument << Title << Scheduled;
  return PassArguments.size() - 1;
}

void enterPass(unsigned Pass, Function *F) {
  unsigned NumberPlusOne = F ? recordOf(*F).Number + 1 : 0;
  Event(Tag::Enter) << Pass << NumberPlusOne;
  if (isDetailed()) {
    settleInsertion();
    beginSteps(PassArguments[Pass], F ? FindMachineFunction(*F) : nullptr);
  }
}

void leavePass() { Event{Tag::Leave}; }

void reportFunction(Function &F) {
  Record &R = recordOf(F);
  if (F.isDeclaration())
    return reportRemoval(R);
  if (isBatch())
    return;
  const MachineFunction *MF =
      FindMachineFunction ? FindMachineFunction(F) : nullptr;
  if (R.IsMachine && !MF)
    return; // It has been emitted and freed.
  R.IsMachine = MF;
  endSteps();

  TextChange Text = newText(R, F, MF);
  bool Changed = Text.size() > 0;
  if (!MF && isDetailed())
    reportInstructions(F, R.Number, Changed);
  if (Changed) {
    if (!MF)
      Slots.reset();
  } else if (F.hasAvailableExternallyLinkage()) {
    return; // Machine passes skip it.
  }
  Event(Tag::Text) << R.Number << R.IsMachine << Text.size() << Text.Hash.first
                   << Text.script();
  if (MF && isDetailed())
    reportMachineIDs(R.Number, *MF, Changed);
}

void reportModule(Module &M) {
  Slots.reset();
  ModuleFingerprint.reset();
  for (Function &F : M)
    if (!F.isDeclaration())
      reportFunction(F);
  for (Record &R : Records) {
    auto *F = cast_or_null<Function>(R.Definition);
    if (!F || !F->getParent() || F->isDeclaration())
      reportRemoval(R);
  }
}

void reportAssembly(Function &F, uint64_t Begin, uint64_t End) {
  unsigned Number = recordOf(F).Number;
  Event(Tag::Assembly) << Number << Begin << End;
}

} // namespace probe
