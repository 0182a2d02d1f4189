#include "MachineInstrs.h"
#include "GlobalISel.h"
#include "Hooks.h"
#include "Job.h"
#include "MachineOrigins.h"
#include "Observer.h"
#include "Report.h"

#include "llvm/CodeGen/MachineFunction.h"

using namespace llvm;

namespace probe {

/// An address is reused, and its next instruction then overwrites the id.
static DenseMap<const MachineInstr *, unsigned> MachineIDs;

unsigned machineID(const MachineInstr *MI) {
  return MI ? MachineIDs.lookup(MI) : 0;
}

static void numberWithoutTracking(const MachineInstr *MI) {
  static unsigned Count;
  if (job().SchedulesOnly)
    MachineIDs[MI] = ++Count;
}

MachineInstrTracker *trackerOf(const MachineFunction &MF) {
  Lineage *Details = lineageOf(MF.getFunction());
  return Details && has::MachineInstrs ? &Details->MachineInstrs : nullptr;
}

void MachineInstrTracker::record(MutationKind Kind, const MachineInstr &MI) {
  settleInsertion();
  Journal.push_back({Kind, machineID(&MI), 0, machineID(MI.getPrevNode()),
                     machineID(MI.getNextNode()),
                     static_cast<unsigned>(MI.getParent()->getNumber() + 1),
                     MI.isBranch(MachineInstr::IgnoreBundle)});
}

void MachineInstrTracker::note(ActionKind Kind, const MachineInstr &MI) {
  // The pass that makes a function's first instructions has no steps.
  if (CountBeforePass > 0)
    Actions.note(Kind, machineID(&MI));
}

void MachineInstrTracker::settleInsertion() {
  if (const MachineInstr *MI = std::exchange(Unsettled, nullptr))
    record(Inserted, *MI);
}

void MachineInstrTracker::created(const MachineInstr &MI,
                                  const MachineInstr *Original) {
  settleInsertion();
  MachineIDs[&MI] = ++Count;
  reportOrigin(MI);
  if (Original)
    Journal.push_back({Cloned, Count, machineID(Original)});
}

void MachineInstrTracker::inserted(const MachineInstr &MI) {
  settleInsertion();
  Unsettled = &MI;
  Leaving = nullptr;
  unsigned ID = machineID(&MI);
  // Its operands have just entered their use lists, which changed nothing.
  Actions.retract(ActionKind::Changed, ID);
  note(ID > CountBeforePass ? ActionKind::Made : ActionKind::Moved, MI);
  stepPlaces(MI);
}

void MachineInstrTracker::removing(const MachineInstr &MI) {
  record(Removed, MI);
  Leaving = &MI;
  note(ActionKind::Erased, MI);
  stepRemoves(MI);
}

void MachineInstrTracker::changingOpcode(const MachineInstr &MI) {
  record(OpcodeChanged, MI);
  note(ActionKind::Changed, MI);
  stepChanges(MI);
}

void MachineInstrTracker::changingOperand(const MachineInstr &MI) {
  if (&MI == Leaving)
    return;
  unsigned ID = machineID(&MI);
  // An ordinary pass's step shows a new instruction as the pass left it.
  if (ID > CountBeforePass && !hasVisits())
    return;
  Actions.retract(ActionKind::Changed, ID);
  note(ActionKind::Changed, MI);
}

void MachineInstrTracker::moving(const MachineInstr &MI) {
  note(ActionKind::Moved, MI);
}

void MachineInstrTracker::report(const MachineFunction &MF, bool TextChanged) {
  settleInsertion();
  std::vector<Mutation> Mutations = std::exchange(Journal, {});
  CountBeforePass = Count;
  if (!TextChanged) {
    Actions.clear();
    // Whatever the pass replaced, it replaced with its equal.
    auto Old = Reported.begin();
    if (!Mutations.empty())
      for (const MachineBasicBlock &Block : MF)
        for (const MachineInstr &MI : Block.instrs())
          if (Old != Reported.end())
            MachineIDs[&MI] = *Old++;
    return;
  }

  Reported.clear();
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.instrs())
      Reported.push_back(machineID(&MI));
  reportActions();
  Event E(Tag::MachineIDs);
  E << Function << Reported.size();
  for (unsigned ID : Reported)
    E << ID;
  E << Mutations.size();
  for (const Mutation &M : Mutations)
    E << M.Kind << M.ID << M.Original << M.Previous << M.Next << M.BlockPlusOne
      << M.IsBranch;
}

PROBE_WRAP(MachineInstrs,
           "_ZN4llvm12MachineInstrC1ERNS_15MachineFunctionERKNS_"
           "11MCInstrDescENS_8DebugLocEb",
           void, MakeInstr, MachineInstr *MI, MachineFunction &MF,
           const MCInstrDesc &Description, void *Location, bool NoImplicit) {
  realMakeInstr(MI, MF, Description, Location, NoImplicit);
  numberWithoutTracking(MI);
  if (MachineInstrTracker *Tracker = trackerOf(MF))
    Tracker->created(*MI, nullptr);
}

PROBE_WRAP(MachineInstrs,
           "_ZN4llvm12MachineInstrC1ERNS_15MachineFunctionERKS0_", void,
           CloneInstr, MachineInstr *MI, MachineFunction &MF,
           const MachineInstr &Original) {
  realCloneInstr(MI, MF, Original);
  numberWithoutTracking(MI);
  if (MachineInstrTracker *Tracker = trackerOf(MF)) {
    // The outliner clones from other functions, whose ids mean nothing here.
    bool IsLocal = !Original.getParent() || Original.getMF() == &MF;
    Tracker->created(*MI, IsLocal ? &Original : nullptr);
  }
}

PROBE_WRAP(MachineInstrs,
           "_ZN4llvm15MachineFunction15handleInsertionERNS_12MachineInstrE",
           void, InsertInstr, MachineFunction *MF, MachineInstr &MI) {
  realInsertInstr(MF, MI);
  if (MachineInstrTracker *Tracker = trackerOf(*MF))
    Tracker->inserted(MI);
}

PROBE_WRAP(MachineInstrs,
           "_ZN4llvm15MachineFunction13handleRemovalERNS_12MachineInstrE", void,
           RemoveInstr, MachineFunction *MF, MachineInstr &MI) {
  realRemoveInstr(MF, MI);
  if (MachineInstrTracker *Tracker = trackerOf(*MF))
    Tracker->removing(MI);
}

PROBE_WRAP(MachineInstrs, "_ZN4llvm12MachineInstr7setDescERKNS_11MCInstrDescE",
           void, SetOpcode, MachineInstr *MI, const MCInstrDesc &Description) {
  if (MI->getParent())
    if (MachineInstrTracker *Tracker = trackerOf(*MI->getMF()))
      Tracker->changingOpcode(*MI);
  realSetOpcode(MI, Description);
}

} // namespace probe
