#include "Waits.h"
#include "MachineInstrs.h"
#include "Report.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/ScheduleHazardRecognizer.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace probe {
namespace {

bool isExecuted(const MachineInstr &MI) {
  return !MI.isBundle() && !MI.isMetaInstruction();
}

bool isPhysicalOperand(const MachineOperand &Op) {
  return Op.isReg() && Op.getReg().isPhysical();
}

void writeFinalInstr(Event &E, const MachineInstr &MI,
                     const TargetSubtargetInfo &Subtarget) {
  const TargetRegisterInfo &Registers = *Subtarget.getRegisterInfo();
  auto Immediate = find_if(MI.operands(), [](auto &Op) { return Op.isImm(); });
  E << machineID(&MI) << Subtarget.getInstrInfo()->getName(MI.getOpcode())
    << MI.getDesc().TSFlags << MI.getDesc().mayLoad() << MI.getDesc().mayStore()
    << MI.getDesc().isCall() << MI.getDesc().isReturn()
    << (Immediate == MI.operands_end() ? 0 : Immediate->getImm());
  E << MI.getNumMemOperands();
  for (const MachineMemOperand *Access : MI.memoperands())
    E << Access->getAddrSpace();
  E << count_if(MI.operands(), isPhysicalOperand);
  for (const MachineOperand &Op :
       make_filter_range(MI.operands(), isPhysicalOperand)) {
    MCRegister Physical = Op.getReg().asMCReg();
    auto Units = Registers.regunits(Physical);
    E << Registers.getName(Physical) << Op.isDef() << Op.isImplicit()
      << std::distance(Units.begin(), Units.end());
    for (auto Unit : Units)
      E << static_cast<unsigned>(Unit);
  }
}

void writeFinalCode(const MachineFunction &MF) {
  const TargetSubtargetInfo &Subtarget = MF.getSubtarget();
  SmallVector<StringRef> Features;
  for (const SubtargetFeatureKV &Feature : Subtarget.getAllProcessorFeatures())
    if (Subtarget.hasFeature(Feature.Value))
      Features.push_back(Feature.Key);
  DenseMap<const MachineBasicBlock *, unsigned> Places;
  for (const MachineBasicBlock &Block : MF)
    Places.try_emplace(&Block, Places.size());

  Event E(Tag::FinalCode);
  E << Features.size();
  for (StringRef Feature : Features)
    E << Feature;
  E << MF.size();
  for (const MachineBasicBlock &Block : MF) {
    E << Block.succ_size();
    for (const MachineBasicBlock *Successor : Block.successors())
      E << Places.lookup(Successor);
    E << count_if(Block.instrs(), isExecuted);
    for (const MachineInstr &MI : make_filter_range(Block.instrs(), isExecuted))
      writeFinalInstr(E, MI, Subtarget);
  }
}

/// Finds what a run of no-ops protects an instruction from. It moves the no-ops
/// up, one instruction at a time, until the target's hazard recognizer asks for
/// them again.
class HazardSearch {
public:
  HazardSearch(const TargetInstrInfo &Info,
               ScheduleHazardRecognizer &Recognizer, MachineInstr &Protected)
      : Info(Info), Recognizer(Recognizer), Protected(Protected) {}

  void report(ArrayRef<MachineInstr *> Noops) {
    MachineBasicBlock &Block = *Protected.getParent();
    Place After = std::next(Noops.back()->getIterator());
    Tolerated = noopsAskedFor();
    for (MachineInstr *Noop : Noops) {
      WaitStates += Noop->getOperand(0).getImm() + 1;
      Block.remove(Noop);
    }
    if (isExposed())
      search(Block, After, /*Reach=*/32);
    for (MachineInstr *Noop : Noops)
      Block.insert(After, Noop);

    Event E(Tag::Hazard);
    E << Noops.size();
    for (MachineInstr *Noop : Noops)
      E << machineID(Noop);
    E << machineID(&Protected) << WaitStates << Causes.size();
    for (unsigned ID : Causes)
      E << ID;
  }

private:
  using Place = MachineBasicBlock::instr_iterator;
  using Padding = SmallVector<MachineInstr *, 2>;

  unsigned noopsAskedFor() {
    // The recognizer finds clauses only among what it has been shown.
    Place Start = Protected.getIterator();
    for (unsigned Shown = 0; Shown <= Recognizer.getMaxLookAhead() &&
                             Start != Protected.getParent()->instr_begin();)
      Shown += isExecuted(*--Start);
    Recognizer.Reset();
    for (MachineInstr &MI : make_range(Start, Protected.getIterator())) {
      Recognizer.EmitInstruction(&MI);
      Recognizer.AdvanceCycle();
    }
    return Recognizer.PreEmitNoops(&Protected);
  }

  bool isExposed() { return noopsAskedFor() > Tolerated; }

  Padding pad(MachineBasicBlock &Block, Place At) {
    MachineInstr *Before =
        At == Block.instr_begin() ? nullptr : &*std::prev(At);
    Info.insertNoops(Block, At, WaitStates);
    Padding Made;
    for (Place It = Before ? std::next(Before->getIterator())
                           : Block.instr_begin();
         It != At; ++It)
      Made.push_back(&*It);
    return Made;
  }

  static void unpad(const Padding &Made) {
    for (MachineInstr *Noop : Made)
      Noop->eraseFromParent();
  }

  /// No-ops at At are known to be enough.
  void search(MachineBasicBlock &Block, Place At, int Reach) {
    while (At != Block.instr_begin()) {
      if (!isExecuted(*--At))
        continue;
      if (--Reach < 0 || --Trials < 0)
        return;
      Padding Made = pad(Block, At);
      bool IsCause = isExposed();
      unpad(Made);
      if (IsCause) {
        Causes.insert(machineID(&*At));
        return;
      }
    }
    // Each way into the block is searched while the others are padded.
    for (MachineBasicBlock *Way : Block.predecessors()) {
      if ((Trials -= Block.pred_size()) < 0)
        return;
      Padding Others;
      for (MachineBasicBlock *Other : Block.predecessors())
        if (Other != Way)
          Others.append(pad(*Other, Other->instr_end()));
      if (isExposed())
        search(*Way, Way->instr_end(), Reach);
      unpad(Others);
    }
  }

  const TargetInstrInfo &Info;
  ScheduleHazardRecognizer &Recognizer;
  MachineInstr &Protected;
  unsigned WaitStates = 0;
  unsigned Tolerated = 0; // what is asked for even with the no-ops in place
  int Trials = 256;
  SmallSetVector<unsigned, 2> Causes;
};

void dissolveBundles(MachineBasicBlock &Block) {
  for (MachineInstr &MI : Block.instrs())
    if (MI.isBundledWithPred())
      MI.unbundleFromPred();
  for (MachineInstr &MI : make_early_inc_range(Block))
    if (MI.isBundle())
      MI.eraseFromParent();
}

void reportHazards(MachineFunction &MF) {
  const TargetInstrInfo &Info = *MF.getSubtarget().getInstrInfo();
  struct Run {
    SmallVector<MachineInstr *, 2> Noops;
    MachineInstr *Protected = nullptr;
  };
  std::vector<Run> Runs;
  for (MachineBasicBlock &Block : MF) {
    Run Open;
    for (MachineInstr &MI : make_filter_range(Block.instrs(), isExecuted)) {
      StringRef Name = Info.getName(MI.getOpcode());
      if (Name == "S_NOP") {
        Open.Noops.push_back(&MI);
      } else if (!Open.Noops.empty() && Name != "S_DELAY_ALU") {
        Open.Protected = &MI;
        Runs.push_back(std::exchange(Open, {}));
      }
    }
  }
  if (Runs.empty())
    return;
  for (MachineBasicBlock &Block : MF)
    dissolveBundles(Block);
  std::unique_ptr<ScheduleHazardRecognizer> Recognizer(
      Info.CreateTargetPostRAHazardRecognizer(MF));
  for (Run &R : Runs)
    // The recognizer mends some hazards when asked, and may erase a wait.
    if (Recognizer && R.Protected->getParent())
      HazardSearch(Info, *Recognizer, *R.Protected).report(R.Noops);
}

} // namespace

void reportFinalCode(MachineFunction &MF) {
  if (!trackerOf(MF) || !MF.getTarget().getTargetTriple().isAMDGCN())
    return;
  writeFinalCode(MF);
  reportHazards(MF);
}

} // namespace probe
