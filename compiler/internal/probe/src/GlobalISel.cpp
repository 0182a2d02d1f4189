// LLVM's observers miss changes made in place, and differ between passes and
// releases. So a step's instructions are found below them, where instructions
// enter blocks and operands enter use lists.
#include "GlobalISel.h"
#include "Hooks.h"
#include "Job.h"
#include "MachineInstrs.h"
#include "Report.h"
#include "Rules.h"
#include "Slots.h"
#include "llvm/CodeGen/GlobalISel/Combiner.h"
#include "llvm/CodeGen/GlobalISel/GenericMachineInstrs.h"
#include "llvm/CodeGen/GlobalISel/InstructionSelector.h"
#include "llvm/CodeGen/GlobalISel/LegalizerHelper.h"
#include "llvm/CodeGen/GlobalISel/LegalizerInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Support/SaveAndRestore.h"
#include <map>

using namespace llvm;

namespace probe {
namespace {

enum PassKind { Combining, Legalizing, Selecting };
enum Author { Unknown, Target, Generic };

/// What is printed after a virtual register wherever it appears.
using Annotation = std::pair<RegClassOrRegBank, LLT>;

/// The steps of one pass over one function.
class Recorder {
public:
  Recorder(PassKind Kind, const MachineFunction &MF)
      : Kind(Kind), MF(MF), Registers(MF.getRegInfo()) {
    for (unsigned I = 0; I < Registers.getNumVirtRegs(); ++I)
      isReannotated(Register::index2VirtReg(I));
  }

  const PassKind Kind;
  bool IsInsideStep = false;

  /// Ends the step before, and starts one.
  void begin(const MachineInstr &MI, Author By, std::string Action,
             bool IsVisit = true) {
    end();
    Step = {IsVisit ? machineID(&MI) : 0,
            MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode()), By,
            std::move(Action), &MI};
    for (const MachineOperand &Operand : MI.operands())
      if (Operand.isReg() && Operand.getReg().isVirtual())
        Step.Operands.push_back(Operand.getReg());
  }

  /// Runs the whole of a step. Run says whether it may have had an effect.
  void during(function_ref<bool()> Run) {
    SaveAndRestore Inside(IsInsideStep, true);
    if (Run() && Step.Instruction)
      change(*Step.Instruction);
    end();
  }

  void end() {
    if (!Touched.empty() || !Removed.empty()) {
      touchNeighbours();
      report();
    }
    Touched.clear();
    Removed.clear();
    Step = {};
  }

  void change(const MachineInstr &MI) {
    noteRule();
    if (&MI != Leaving)
      Touched[machineID(&MI)].Instruction = &MI;
  }

  void place(const MachineInstr &MI) {
    noteRule();
    Leaving = nullptr;
    Touched[machineID(&MI)] = {&MI, true};
  }

  void remove(const MachineInstr &MI) {
    noteRule();
    Leaving = &MI;
    Touched.erase(machineID(&MI));
    Removed.push_back(machineID(&MI));
    if (Step.Instruction == &MI)
      Step.Instruction = nullptr;
  }

  StepUnderWay underWay() const { return {Step.Visited, Step.Action}; }

private:
  struct Touch {
    const MachineInstr *Instruction = nullptr;
    bool IsPlaced = false;
  };

  bool isReannotated(Register R) {
    Annotation Now = {Registers.getRegClassOrRegBank(R), Registers.getType(R)};
    auto [Known, IsNew] = Annotations.try_emplace(R, Now);
    return !IsNew && std::exchange(Known->second, Now) != Now;
  }

  void touchNeighbours();
  void report();

  const MachineFunction &MF;
  const MachineRegisterInfo &Registers;
  DenseMap<Register, Annotation> Annotations;
  std::map<unsigned, Touch> Touched; // by id
  std::vector<unsigned> Removed;
  const MachineInstr *Leaving = nullptr; // its operands leave after it
  struct Visit {
    unsigned Visited = 0;
    StringRef Opcode;
    Author By = Unknown;
    std::string Action;
    const MachineInstr *Instruction = nullptr; // until it is removed
    SmallVector<Register> Operands = {};
  } Step;
};

/// Adds the lines that change because a register got another class or type.
void Recorder::touchNeighbours() {
  SmallVector<Register> Mentioned = Step.Operands;
  for (auto &[ID, T] : Touched)
    for (const MachineOperand &Operand : T.Instruction->operands())
      if (Operand.isReg() && Operand.getReg().isVirtual())
        Mentioned.push_back(Operand.getReg());
  for (Register R : Mentioned)
    if (isReannotated(R))
      for (const MachineInstr &MI : Registers.reg_instructions(R))
        change(MI);
}

void Recorder::report() {
  // An instruction is placed after its predecessor, so that must come first.
  std::vector<Touch> Ordered;
  for (auto &[ID, T] : Touched) {
    size_t Start = Ordered.size();
    for (Touch *Next = &T; Next && Next->Instruction;) {
      Touch Taken = std::exchange(*Next, {});
      Ordered.push_back(Taken);
      auto Before = Touched.find(machineID(Taken.Instruction->getPrevNode()));
      Next = Before != Touched.end() ? &Before->second : nullptr;
    }
    std::reverse(Ordered.begin() + Start, Ordered.end());
  }

  ModuleSlotTracker &Slots = slotsOf(MF.getFunction());
  trackerOf(MF)->reportActions();
  Event E(Tag::MachineStep);
  E << Step.Visited << Step.Opcode << Step.By << Step.Action << takeRule()
    << Removed.size();
  for (unsigned ID : Removed)
    E << ID;
  E << Ordered.size();
  for (auto [MI, IsPlaced] : Ordered) {
    SmallString<256> Text;
    raw_svector_ostream OS(Text);
    OS.indent(MI->isInsideBundle() ? 4 : 2);
    MI->print(OS, Slots, /*IsStandalone=*/true, /*SkipOpers=*/false,
              /*SkipDebugLoc=*/false, /*AddNewLine=*/false,
              MF.getSubtarget().getInstrInfo());
    E << machineID(MI) << Text << IsPlaced << machineID(MI->getPrevNode())
      << MI->getParent()->getNumber() + 1;
  }
}

std::unique_ptr<Recorder> Recording;
const MachineFunction *PassFunction;

bool isBetweenSteps() { return Recording && !Recording->IsInsideStep; }

PROBE_VIRTUAL(GlobalISelSteps, Combiner, tryCombineAll, bool, TryCombine,
              Combiner *C, MachineInstr &MI) {
  if (!isBetweenSteps())
    return TryCombine::callOriginal(C, MI);
  bool Applied;
  Recording->begin(MI, Unknown, "");
  Recording->during([&] {
    return Applied = watchingRules(
               *C, [&] { return TryCombine::callOriginal(C, MI); });
  });
  return Applied;
}

PROBE_VIRTUAL(GlobalISelSteps, InstructionSelector, select, bool,
              SelectInstruction, InstructionSelector *S, MachineInstr &MI) {
  if (!isBetweenSteps())
    return SelectInstruction::callOriginal(S, MI);
  bool Selected;
  Recording->begin(MI, Target, "");
  Recording->during([&] {
    return Selected = watchingRules(
               *S, [&] { return SelectInstruction::callOriginal(S, MI); });
  });
  return Selected;
}

LLT typeAt(const MachineInstr &MI, unsigned TypeIndex) {
  const MachineRegisterInfo &Registers = MI.getMF()->getRegInfo();
  if (auto *Unmerge = dyn_cast<GUnmerge>(&MI); Unmerge && TypeIndex == 1)
    return Registers.getType(Unmerge->getSourceReg());
  for (auto [Info, Operand] : zip(MI.getDesc().operands(), MI.operands()))
    if (Info.isGenericType() && Info.getGenericTypeIndex() == TypeIndex)
      return Registers.getType(Operand.getReg());
  return LLT();
}

std::string describeAction(const MachineInstr &MI, const LegalizerInfo &Rules) {
  if (isa<GIntrinsic>(MI))
    return "custom";
  LegalizeActionStep Step = Rules.getAction(MI, MI.getMF()->getRegInfo());
  auto WithTypes = [&](StringRef Verb) {
    std::string Text;
    raw_string_ostream(Text)
        << Verb << ' ' << typeAt(MI, Step.TypeIdx) << " to " << Step.NewType;
    return Text;
  };
  switch (Step.Action) {
  case LegalizeActions::NarrowScalar:
    return WithTypes("narrow scalar");
  case LegalizeActions::WidenScalar:
    return WithTypes("widen scalar");
  case LegalizeActions::FewerElements:
    return WithTypes("fewer elements");
  case LegalizeActions::MoreElements:
    return WithTypes("more elements");
  case LegalizeActions::Bitcast:
    return WithTypes("bitcast");
  case LegalizeActions::Lower:
    return "lower";
  case LegalizeActions::Libcall:
    return "libcall";
  case LegalizeActions::Custom:
    return "custom";
  default:
    return "";
  }
}

void operandChanges(const MachineOperand &Operand) {
  const MachineInstr *MI = Operand.getParent();
  if (!job().Detailed || !MI || !MI->getParent())
    return;
  if (MachineInstrTracker *Tracker = trackerOf(*MI->getMF()))
    Tracker->changingOperand(*MI);
  stepChanges(*MI);
}

} // namespace

void beginSteps(StringRef Pass, const MachineFunction *MF) {
  PassFunction = MF;
  if (!MF || MF->empty() || !has::GlobalISelSteps)
    return;
  if (Pass == "legalizer") {
    Recording = std::make_unique<Recorder>(Legalizing, *MF);
  } else if (Pass == "instruction-select") {
    Recording = std::make_unique<Recorder>(Selecting, *MF);
    if (InstructionSelector *S = MF->getSubtarget().getInstructionSelector())
      SelectInstruction::hook(S);
  }
}

void endSteps() {
  if (Recording)
    Recording->end();
  Recording.reset();
}

bool hasVisits() { return bool(Recording); }

std::optional<StepUnderWay> machineStepUnderWay() {
  if (!Recording || !Recording->IsInsideStep)
    return std::nullopt;
  return Recording->underWay();
}

void stepPlaces(const MachineInstr &MI) {
  if (Recording)
    Recording->place(MI);
}

void stepChanges(const MachineInstr &MI) {
  if (Recording)
    Recording->change(MI);
}

void stepRemoves(const MachineInstr &MI) {
  if (Recording)
    Recording->remove(MI);
}

PROBE_WRAP(GlobalISelSteps, "_ZN4llvm8Combiner20combineMachineInstrsEv", bool,
           CombineAll, Combiner *C) {
  if (Recording || !PassFunction)
    return realCombineAll(C);
  TryCombine::hook(C);
  Recording = std::make_unique<Recorder>(Combining, *PassFunction);
  bool Changed = realCombineAll(C);
  endSteps();
  return Changed;
}

// The legalizer and the selector start each visit with this question. It is all
// that shows of the artifact combiner, which is inlined.
PROBE_WRAP(GlobalISelSteps,
           "_ZN4llvm15isTriviallyDeadERKNS_12MachineInstrERKNS_"
           "19MachineRegisterInfoE",
           bool, IsDead, const MachineInstr &MI,
           const MachineRegisterInfo &Registers) {
  bool IsDead = realIsDead(MI, Registers);
  if (!isBetweenSteps())
    return IsDead;
  if (IsDead)
    Recording->begin(MI, Generic, "remove dead code", /*IsVisit=*/false);
  else if (Recording->Kind != Combining)
    Recording->begin(MI, Generic,
                     Recording->Kind == Legalizing ? "combine artifact" : "");
  return IsDead;
}

PROBE_WRAP(
    GlobalISelSteps,
    "_ZN4llvm15LegalizerHelper17legalizeInstrStepERNS_12MachineInstrERNS_"
    "20LostDebugLocObserverE",
    LegalizerHelper::LegalizeResult, LegalizeInstr, LegalizerHelper *Helper,
    MachineInstr &MI, void *Locations) {
  if (!isBetweenSteps())
    return realLegalizeInstr(Helper, MI, Locations);
  std::string Action = describeAction(MI, Helper->getLegalizerInfo());
  Recording->begin(MI, Action == "custom" ? Target : Generic, Action);
  LegalizerHelper::LegalizeResult Result;
  Recording->during([&] {
    Result = realLegalizeInstr(Helper, MI, Locations);
    return Result == LegalizerHelper::Legalized;
  });
  return Result;
}

PROBE_WRAP(GlobalISelSteps,
           "_ZN4llvm19MachineRegisterInfo22addRegOperandToUseListEPNS_"
           "14MachineOperandE",
           void, AddUse, void *Registers, MachineOperand *Operand) {
  operandChanges(*Operand);
  realAddUse(Registers, Operand);
}

PROBE_WRAP(GlobalISelSteps,
           "_ZN4llvm19MachineRegisterInfo27removeRegOperandFromUseListEPNS_"
           "14MachineOperandE",
           void, RemoveUse, void *Registers, MachineOperand *Operand) {
  operandChanges(*Operand);
  realRemoveUse(Registers, Operand);
}

PROBE_WRAP(
    GlobalISelSteps,
    "_ZN4llvm12ilist_traitsINS_12MachineInstrEE21transferNodesFromListERS2_"
    "NS_14ilist_iteratorINS_12ilist_detail12node_optionsIS1_Lb1ELb1EvLb0EvEE"
    "Lb0ELb0EEES8_",
    void, MoveInstrs, void *To, void *From,
    MachineBasicBlock::instr_iterator First,
    MachineBasicBlock::instr_iterator Last) {
  if (job().Detailed && First != Last)
    if (MachineInstrTracker *Tracker = trackerOf(*First->getMF()))
      for (const MachineInstr &MI : make_range(First, Last)) {
        Tracker->moving(MI);
        stepPlaces(MI);
      }
  realMoveInstrs(To, From, First, Last);
}

} // namespace probe
