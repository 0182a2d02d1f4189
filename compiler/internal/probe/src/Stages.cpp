#include "Stages.h"
#include "Allocation.h"
#include "Batch.h"
#include "Figures.h"
#include "GlobalISel.h"
#include "Job.h"
#include "Observer.h"
#include "Report.h"
#include "Schedules.h"
#include "Selection.h"
#include "Waits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include <deque>
#include <map>

using namespace llvm;

namespace probe {

std::function<const MachineFunction *(Function &)> FindMachineFunction;

namespace {

struct Record {
  unsigned Number;
  std::string Name; // in the module now; empty for an unnamed function
  WeakVH Definition;
  std::unique_ptr<Observer> Observing; // null unless the job wants it
  bool IsRemoved = false;
  bool IsMeasured = false; // for Job::PressureAfter, which wants no more of it
};

std::vector<std::string> PassArguments;
std::deque<Record> Records;
Record *Latest;
const Function *LastEntered;
std::optional<unsigned> MeasuredPass; // that of Job::PressureAfter
bool HasEnteredPass, IsInScheduler, IsInMeasuredPass;
StringMap<Record *> ByName;
DenseMap<const Function *, Record *> ByAddress;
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

bool isWanted(StringRef Name, const Module &M) {
  auto IsDefined = [&](StringRef Wanted) {
    const Function *F = M.getFunction(Wanted);
    return F && !F->isDeclaration();
  };
  const Job &J = job();
  return J.WantsAll || J.Wanted.contains(Name) ||
         (J.OrFirst && Records.empty() && none_of(J.Wanted.keys(), IsDefined));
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
  const bool IsWanted = isWanted(Name, *F.getParent());
  Event(Tag::Function) << Name << IsWanted << Attribute("target-cpu")
                       << Attribute("target-features");
  Record &New = Records.emplace_back();
  New.Number = Records.size() - 1;
  if (IsWanted)
    New.Observing = std::make_unique<Observer>(New.Number);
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

/// The assembly does not tell a spill to another register from an ordinary
/// write, so spills are counted while they are still pseudo-instructions.
void reportSpillPseudos(const MachineFunction &MF) {
  const TargetInstrInfo &Info = *MF.getSubtarget().getInstrInfo();
  std::map<StringRef, unsigned> Counts;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.instrs())
      if (StringRef Name = Info.getName(MI.getOpcode());
          MI.getDesc().isPseudo() && Name.contains("SPILL"))
        ++Counts[Name];
  for (auto [Name, Count] : Counts)
    Event(Tag::SpillPseudos) << Name << Count;
}

void reportScheduledText(Observer &Observing, Function &F) {
  const MachineFunction *MF = IsInScheduler ? FindMachineFunction(F) : nullptr;
  if (!MF)
    return;
  outdateModule(); // Passes have changed the IR unseen.
  Observing.forgetText();
  Observing.reportText(F, MF);
  reportInstructionOrder(*MF);
}

void reportRemoval(Record &R) {
  if (!std::exchange(R.IsRemoved, true))
    Event(Tag::Removed) << R.Number;
}

} // namespace

Observer *observerOf(const Function &F) {
  Function &Definition = const_cast<Function &>(F);
  // Machine code can be made for a function before any pass has reported it,
  // and functions are declared in the module's order.
  if ((!Latest || Latest->Definition != &F) && !find(Definition))
    for (Function &Other : *Definition.getParent())
      if (!Other.isDeclaration())
        recordOf(Other);
  Record &R = recordOf(Definition);
  return R.IsMeasured ? nullptr : R.Observing.get();
}

Lineage *lineageOf(const Function &F) {
  Observer *O = job().Detailed ? observerOf(F) : nullptr;
  return O ? O->Details.get() : nullptr;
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
  auto [Wanted, Instance] = StringRef(job().PressureAfter).split(',');
  if (!Wanted.empty() && Argument == Wanted &&
      utostr(count(PassArguments, Argument)) ==
          (Instance.empty() ? "0" : Instance))
    MeasuredPass = PassArguments.size();
  PassArguments.push_back(Argument.str());
  Event(Tag::Pass) << Argument << Title << Scheduled;
  return PassArguments.size() - 1;
}

void enterPass(unsigned Pass, Function *F) {
  unsigned NumberPlusOne = F ? recordOf(*F).Number + 1 : 0;
  Event(Tag::Enter) << Pass << NumberPlusOne;
  if (std::exchange(LastEntered, F) != F)
    outdateModule();

  StringRef Name = PassArguments[Pass];
  if (F && (Name == "postrapseudos" || Name == "post-ra-pseudos"))
    if (const MachineFunction *MF = FindMachineFunction(*F))
      reportSpillPseudos(*MF);
  HasEnteredPass = true;
  IsInScheduler = F && isScheduler(Name);
  IsInMeasuredPass = Pass == MeasuredPass;
  if (job().SchedulesOnly && IsInScheduler && observerOf(*F))
    if (const MachineFunction *MF = FindMachineFunction(*F))
      reportInstructionOrder(*MF);
  Lineage *Details = F ? lineageOf(*F) : nullptr;
  if (Details)
    Details->MachineInstrs.settleInsertion();
  beginSteps(Name, Details ? FindMachineFunction(*F) : nullptr);
}

void leavePass() {
  endSelection();
  endAllocation();
  Event{Tag::Leave};
}

void reportFunction(Function &F) {
  Record &R = recordOf(F);
  if (F.isDeclaration())
    return reportRemoval(R);
  if (!R.Observing || R.IsMeasured)
    return;
  if (job().SchedulesOnly && HasEnteredPass)
    return reportScheduledText(*R.Observing, F);
  const MachineFunction *MF =
      FindMachineFunction ? FindMachineFunction(F) : nullptr;
  if (!MF || !IsInMeasuredPass)
    return R.Observing->reportText(F, MF);
  R.Observing->reportPressure(F, *MF);
  R.IsMeasured = true;
}

void reportModule(Module &M) {
  outdateModule();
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
  reportFigures(Number);
  if (const MachineFunction *MF =
          lineageOf(F) ? FindMachineFunction(F) : nullptr)
    reportFinalCode(const_cast<MachineFunction &>(*MF));
}

} // namespace probe
