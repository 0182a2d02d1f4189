#include "MachineInstrs.h"
#include "GlobalISel.h"
#include "Hooks.h"
#include "MachineOrigins.h"
#include "Report.h"
#include "llvm/CodeGen/MachineFunction.h"
#include <unordered_map>

using namespace llvm;

namespace probe {
namespace {

enum Deed { Cloned, Inserted, Removed, OpcodeChanged };

/// The place is the one that the instruction had at that moment.
struct Entry {
  Deed What;
  unsigned ID;
  unsigned Original = 0;
  unsigned Previous = 0, Next = 0, BlockPlusOne = 0;
  bool IsBranch = false;
};

struct Ledger {
  unsigned Count = 0;
  std::vector<unsigned> Reported;
  std::vector<Entry> Journal;
};

/// An address is reused, and its next instruction then overwrites the id.
DenseMap<const MachineInstr *, unsigned> IDs;
std::unordered_map<const Function *, Ledger> Ledgers;

/// LLVM announces an insertion before it links the instruction to its
/// neighbours, so its place is read at the next event.
const MachineInstr *Unsettled;

Ledger &ledgerOf(const MachineFunction &MF) {
  return Ledgers[&MF.getFunction()];
}

void enter(Deed What, const MachineInstr &MI) {
  ledgerOf(*MI.getMF())
      .Journal.push_back(
          {What, machineID(&MI), 0, machineID(MI.getPrevNode()),
           machineID(MI.getNextNode()),
           static_cast<unsigned>(MI.getParent()->getNumber() + 1),
           MI.isBranch(MachineInstr::IgnoreBundle)});
}

void number(MachineInstr &MI, MachineFunction &MF) {
  settleInsertion();
  IDs[&MI] = ++ledgerOf(MF).Count;
  reportOrigin(MI);
}

} // namespace

unsigned machineID(const MachineInstr *MI) { return MI ? IDs.lookup(MI) : 0; }

void settleInsertion() {
  if (const MachineInstr *MI = std::exchange(Unsettled, nullptr))
    enter(Inserted, *MI);
}

void reportMachineIDs(unsigned Function, const MachineFunction &MF,
                      bool TextChanged) {
  settleInsertion();
  Ledger &L = ledgerOf(MF);
  std::vector<Entry> Journal = std::exchange(L.Journal, {});
  if (!TextChanged) {
    // Whatever the pass replaced, it replaced with its equal.
    auto Old = L.Reported.begin();
    for (const MachineBasicBlock &Block : MF)
      for (const MachineInstr &MI : Block.instrs())
        if (Old != L.Reported.end())
          IDs[&MI] = *Old++;
    return;
  }

  L.Reported.clear();
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.instrs())
      L.Reported.push_back(machineID(&MI));
  Event E(Tag::MachineIDs);
  E << Function << L.Reported.size();
  for (unsigned ID : L.Reported)
    E << ID;
  E << Journal.size();
  for (const Entry &J : Journal)
    E << J.What << J.ID << J.Original << J.Previous << J.Next << J.BlockPlusOne
      << J.IsBranch;
}

PROBE_WRAP("_ZN4llvm12MachineInstrC1ERNS_15MachineFunctionERKNS_"
           "11MCInstrDescENS_8DebugLocEb",
           void, MakeInstr, MachineInstr *MI, MachineFunction &MF,
           const MCInstrDesc &Description, void *Location, bool NoImplicit) {
  realMakeInstr(MI, MF, Description, Location, NoImplicit);
  if (isDetailed())
    number(*MI, MF);
}

PROBE_WRAP("_ZN4llvm12MachineInstrC1ERNS_15MachineFunctionERKS0_", void,
           CloneInstr, MachineInstr *MI, MachineFunction &MF,
           const MachineInstr &Original) {
  realCloneInstr(MI, MF, Original);
  if (!isDetailed())
    return;
  number(*MI, MF);
  // The outliner clones from other functions, whose ids mean nothing here.
  if (!Original.getParent() || Original.getMF() == &MF)
    ledgerOf(MF).Journal.push_back(
        {Cloned, machineID(MI), machineID(&Original)});
}

PROBE_WRAP("_ZN4llvm15MachineFunction15handleInsertionERNS_12MachineInstrE",
           void, InsertInstr, MachineFunction *MF, MachineInstr &MI) {
  realInsertInstr(MF, MI);
  if (!isDetailed())
    return;
  settleInsertion();
  Unsettled = &MI;
  stepPlaces(MI);
}

PROBE_WRAP("_ZN4llvm15MachineFunction13handleRemovalERNS_12MachineInstrE", void,
           RemoveInstr, MachineFunction *MF, MachineInstr &MI) {
  realRemoveInstr(MF, MI);
  if (!isDetailed())
    return;
  settleInsertion();
  enter(Removed, MI);
  stepRemoves(MI);
}

PROBE_WRAP("_ZN4llvm12MachineInstr7setDescERKNS_11MCInstrDescE", void,
           SetOpcode, MachineInstr *MI, const MCInstrDesc &Description) {
  if (isDetailed() && MI->getParent()) {
    settleInsertion();
    enter(OpcodeChanged, *MI);
    stepChanges(*MI);
  }
  realSetOpcode(MI, Description);
}

} // namespace probe
