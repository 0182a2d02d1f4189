#include "Allocation.h"
#include "Hooks.h"
#include "MachineInstrs.h"
#include "Report.h"

#include "llvm/CodeGen/LiveRangeEdit.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/VirtRegMap.h"

using namespace llvm;

namespace probe {
namespace {

/// In the order of report/allocation.go.
enum class Decision {
  Assigned,
  Evicted,
  Released,
  Split,
  Spilled,
  Dissolved,
  Rematerialized,
  Stored,
  Reloaded,
  Folded,
};

/// What is known of the running pass, if it allocates for a tracked function.
struct AllocationState {
  const MachineFunction *MF = nullptr;
  const VirtRegMap *Map = nullptr;
  bool IsSplitting = false;
  /// These have lost their physical registers, and it is not yet known to whom.
  SmallVector<std::pair<Register, MCRegister>> Displaced;
  DenseMap<int, Register> SlotOwners;
} RunningAllocator;

void watchAllocation(const VirtRegMap &Map) {
  const MachineFunction &MF = Map.getMachineFunction();
  if (RunningAllocator.MF != &MF && trackerOf(MF)) {
    RunningAllocator.MF = &MF;
    RunningAllocator.Map = &Map;
  }
}

void reportDecision(const MachineFunction &MF, Decision Kind, Register Virtual,
                    Register Physical = {}, ArrayRef<Register> Others = {},
                    const MachineInstr *MI = nullptr) {
  auto Spell = [&](Register R) {
    std::string Name;
    if (R.isValid())
      raw_string_ostream(Name) << printReg(
          R, MF.getSubtarget().getRegisterInfo(), 0, &MF.getRegInfo());
    return Name;
  };
  Event E(Tag::Allocation);
  E << static_cast<unsigned>(Kind) << Spell(Virtual) << Spell(Physical)
    << machineID(MI) << Others.size();
  for (Register Other : Others)
    E << Spell(Other);
}

/// A displaced register was evicted if the next assignment takes its place.
void settleDisplaced(Register Taker = {}, MCRegister Taken = {}) {
  const MachineFunction &MF = *RunningAllocator.MF;
  for (auto [Virtual, Physical] : std::exchange(RunningAllocator.Displaced, {}))
    if (Taker.isValid() && Taker != Virtual &&
        MF.getSubtarget().getRegisterInfo()->regsOverlap(Physical, Taken))
      reportDecision(MF, Decision::Evicted, Virtual, Physical, Taker);
    else
      reportDecision(MF, Decision::Released, Virtual, Physical);
}

void reportSlotAccesses(const MachineFunction &MF) {
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.instrs())
      for (const MachineOperand &Op : MI.operands()) {
        if (!Op.isFI() || MI.isDebugInstr() ||
            !RunningAllocator.SlotOwners.count(Op.getIndex()))
          continue;
        bool Loads = MI.getDesc().mayLoad(), Stores = MI.getDesc().mayStore();
        Decision Kind = Loads == Stores ? Decision::Folded
                        : Stores        ? Decision::Stored
                                        : Decision::Reloaded;
        reportDecision(MF, Kind, RunningAllocator.SlotOwners[Op.getIndex()], {},
                       {}, &MI);
      }
}

} // namespace

void endAllocation() {
  if (!RunningAllocator.MF)
    return;
  settleDisplaced();
  if (!RunningAllocator.SlotOwners.empty())
    reportSlotAccesses(*RunningAllocator.MF);
  RunningAllocator = AllocationState();
}

PROBE_WRAP(Allocation,
           "_ZN4llvm12RegAllocBase4initERNS_10VirtRegMapERNS_"
           "13LiveIntervalsERNS_13LiveRegMatrixE",
           void, StartAllocator, void *Pass, VirtRegMap &Map, void *Intervals,
           void *Matrix) {
  watchAllocation(Map);
  realStartAllocator(Pass, Map, Intervals, Matrix);
}

#if LLVM_VERSION_MAJOR >= 20
PROBE_WRAP(
    Allocation,
    "_ZN4llvm10VirtRegMap15assignVirt2PhysENS_8RegisterENS_10MCRegisterE", void,
    AssignRegister, VirtRegMap *Map, Register Virtual, MCRegister Physical) {
#else
PROBE_WRAP(Allocation, "_ZN4llvm10VirtRegMap15assignVirt2PhysENS_8RegisterEt",
           void, AssignRegister, VirtRegMap *Map, Register Virtual,
           MCPhysReg Physical) {
#endif
  watchAllocation(*Map);
  if (RunningAllocator.MF) {
    settleDisplaced(Virtual, Physical);
    reportDecision(*RunningAllocator.MF, Decision::Assigned, Virtual, Physical);
  }
  realAssignRegister(Map, Virtual, Physical);
}

PROBE_WRAP(Allocation, "_ZN4llvm13LiveRegMatrix8unassignERKNS_12LiveIntervalE",
           void, UnassignRegister, void *Matrix, const LiveInterval &Interval) {
  if (RunningAllocator.MF)
    RunningAllocator.Displaced.emplace_back(
        Interval.reg(), RunningAllocator.Map->getPhys(Interval.reg()));
  realUnassignRegister(Matrix, Interval);
}

PROBE_WRAP(Allocation, "_ZN4llvm11SplitEditor6finishEPNS_15SmallVectorImplIjEE",
           void, FinishSplit, void *Editor, void *Intervals) {
  RunningAllocator.IsSplitting = true;
  realFinishSplit(Editor, Intervals);
  RunningAllocator.IsSplitting = false;
}

// Both a split and a spill end with this.
PROBE_WRAP(Allocation,
           "_ZN4llvm13LiveRangeEdit24calculateRegClassAndHintERNS_"
           "15MachineFunctionERNS_14VirtRegAuxInfoE",
           void, EndRangeEdit, LiveRangeEdit *Edit, MachineFunction &MF,
           void *Weights) {
  realEndRangeEdit(Edit, MF, Weights);
  if (RunningAllocator.MF != &MF)
    return;
  settleDisplaced();
  Register Virtual = Edit->getReg();
  Decision Kind = Decision::Split;
  if (!RunningAllocator.IsSplitting) {
    int Slot = RunningAllocator.Map->getStackSlot(Virtual);
    bool HasSlot = Slot != VirtRegMap::NO_STACK_SLOT;
    Kind = HasSlot ? Decision::Spilled : Decision::Dissolved;
    if (HasSlot)
      RunningAllocator.SlotOwners[Slot] =
          RunningAllocator.Map->getOriginal(Virtual);
  }
  reportDecision(MF, Kind, Virtual, {}, Edit->regs());
}

PROBE_WRAP(Allocation,
           "_ZN4llvm13LiveRangeEdit15rematerializeAtERNS_"
           "17MachineBasicBlockENS_26MachineInstrBundleIteratorINS_"
           "12MachineInstrELb0EEENS_8RegisterERKNS0_5RematERKNS_"
           "18TargetRegisterInfoEbjPS4_",
           SlotIndex, Rematerialize, LiveRangeEdit *Edit,
           MachineBasicBlock &Block, MachineBasicBlock::iterator Before,
           Register Into, const void *Value, const void *Registers, bool Late,
           unsigned SubRegister, MachineInstr *Replaced) {
  SlotIndex At = realRematerialize(Edit, Block, Before, Into, Value, Registers,
                                   Late, SubRegister, Replaced);
  // The coalescer does this too, but only to be rid of a copy.
  if (RunningAllocator.MF == Block.getParent())
    reportDecision(*RunningAllocator.MF, Decision::Rematerialized,
                   Edit->getReg(), {}, Into, &*std::prev(Before));
  return At;
}

} // namespace probe
