#include "Observer.h"
#include "Features.h"
#include "GlobalISel.h"
#include "Job.h"
#include "MachineText.h"
#include "Pressure.h"
#include "Report.h"
#include "Slots.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace probe {

/// Walking the module after each pass on each function would be quadratic. So
/// this is kept for as long as passes leave one function unchanged.
static std::optional<Fingerprint> ModuleFingerprint;

void outdateModule() {
  ModuleFingerprint.reset();
  outdateSlots();
}

Observer::Observer(unsigned Function)
    : Details(job().Detailed ? std::make_unique<Lineage>(Function) : nullptr),
      Function(Function) {}

bool Observer::mayPrintDifferently(const llvm::Function &F) {
  Fingerprint Now = fingerprint(F);
  bool Changed = std::exchange(Printed, Now) != Now;
  if (isNumberedOnce(*F.getParent()))
    return Changed;
  if (Changed || !ModuleFingerprint)
    ModuleFingerprint = fingerprint(*F.getParent());
  return std::exchange(PrintedIn, *ModuleFingerprint) != *ModuleFingerprint ||
         Changed;
}

/// Returns an empty text unless it changed. Passes that change it may say they
/// did not.
TextChange Observer::changedText(const llvm::Function &F,
                                 const MachineFunction *MF) {
  TextChange Text;
  if (MF) {
    Text = printMachineFunction(*MF, slotsOf(F), Reported);
  } else if (mayPrintDifferently(F)) {
    std::string Whole = printFunction(F);
    Text.Hash = {Text.insert(Whole), Whole.size()};
  } else {
    return {};
  }
  if (std::exchange(Reported, Text.Hash) == Text.Hash)
    return {};
  return Text;
}

void Observer::reportText(llvm::Function &F, const MachineFunction *MF) {
  if (IsMachine && !MF)
    return; // It has been emitted and freed.
  if (MF && !IsMachine)
    reportOccupancySteps(Function, *MF);
  IsMachine = MF;
  endSteps();

  const bool WantsEveryStage = job().PressureAfter.empty();
  if (!WantsEveryStage && !MF && Reported != Fingerprint{})
    return Details->Instructions.report(F, mayPrintDifferently(F));

  TextChange Text = changedText(F, MF);
  bool Changed = Text.size() > 0;
  if (Details && !MF)
    Details->Instructions.report(F, Changed);
  if (!Changed && F.hasAvailableExternallyLinkage())
    return; // Machine passes skip it.
  Event(Tag::Text) << Function << IsMachine << Text.size() << Text.script();
  if (Details && MF && has::MachineInstrs)
    Details->MachineInstrs.report(*MF, Changed);
  if (Details && MF && has::MachineInstrs && Changed && WantsEveryStage)
    reportLiveRanges(Function, *MF);
}

void Observer::reportPressure(llvm::Function &F, const MachineFunction &MF) {
  forgetText();
  reportText(F, &MF);
  if (has::MachineInstrs)
    reportLiveRanges(Function, MF);
}

} // namespace probe
