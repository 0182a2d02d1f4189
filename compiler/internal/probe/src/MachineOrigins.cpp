#include "MachineOrigins.h"
#include "Hooks.h"
#include "Instructions.h"
#include "MachineInstrs.h"
#include "Nodes.h"
#include "Report.h"
#include "Selection.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/SelectionDAGNodes.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace probe {
namespace {

const SDNode *Emitting;
const Instruction *Translating, *Folding;

void reportInstruction(const MachineInstr &MI, const Instruction *From) {
  if (unsigned ID = From ? instructionID(*From) : 0)
    Event(Tag::Origin) << machineID(&MI) << /*IsNode=*/false << ID;
}

/// IRTranslator asks this first of each instruction that it translates.
PROBE_VIRTUAL(Lineage, TargetLowering, fallBackToDAGISel, bool, FallsBack,
              TargetLoweringBase *Lowering, const Instruction &I) {
  Translating = &I;
  return FallsBack::callOriginal(Lowering, I);
}

} // namespace

void reportOrigin(const MachineInstr &MI) {
  if (MI.isDebugInstr())
    return;
  if (Emitting)
    Event(Tag::Origin) << machineID(&MI) << /*IsNode=*/true
                       << NodeTracker::current()->id(Emitting);
  reportInstruction(MI, Translating);
  reportInstruction(MI, Folding);
}

#if LLVM_VERSION_MAJOR >= 20
#define PROBE_VALUE_MAP                                                        \
  "13SmallDenseMapINS_7SDValueENS_8RegisterELj16ENS_12DenseMapInfoIS4_vEENS_"  \
  "6detail12DenseMapPairIS4_S5_EEEE"
#else
#define PROBE_VALUE_MAP                                                        \
  "8DenseMapINS_7SDValueENS_8RegisterENS_12DenseMapInfoIS4_vEENS_"             \
  "6detail12DenseMapPairIS4_S5_EEEE"
#endif

PROBE_WRAP(Lineage,
           "_ZN4llvm12InstrEmitter15EmitMachineNodeEPNS_"
           "6SDNodeEbbRNS_" PROBE_VALUE_MAP,
           void, EmitMachineNode, void *Emitter, SDNode *N, bool IsClone,
           bool IsCloned, void *Registers) {
  SaveAndRestore<const SDNode *> During(Emitting, N);
  realEmitMachineNode(Emitter, N, IsClone, IsCloned, Registers);
}

PROBE_WRAP(Lineage,
           "_ZN4llvm12InstrEmitter15EmitSpecialNodeEPNS_"
           "6SDNodeEbbRNS_" PROBE_VALUE_MAP,
           void, EmitSpecialNode, void *Emitter, SDNode *N, bool IsClone,
           bool IsCloned, void *Registers) {
  // The copy of an argument out of its register is made after all blocks.
  NodeTracker *Nodes = NodeTracker::current();
  if (Nodes && Nodes->IsDetailed && N->getOpcode() == ISD::CopyFromReg)
    if (Register Read = cast<RegisterSDNode>(N->getOperand(1))->getReg();
        Read.isVirtual())
      Event(Tag::RegisterRead) << Read.virtRegIndex() << Nodes->id(N);
  SaveAndRestore<const SDNode *> During(Emitting, N);
  realEmitSpecialNode(Emitter, N, IsClone, IsCloned, Registers);
}

PROBE_WRAP(DAGs,
           "_ZN4llvm20FunctionLoweringInfo3setERKNS_8FunctionERNS_"
           "15MachineFunctionEPNS_12SelectionDAGE",
           void, PrepareBlocks, FunctionLoweringInfo *Info, const Function &F,
           MachineFunction &MF, SelectionDAG *DAG) {
  realPrepareBlocks(Info, F, MF, DAG);
  beginSelection(F, *DAG);
  if (!trackerOf(MF))
    return;
  DenseMap<Register, const PHINode *> ByFirstRegister;
  for (const BasicBlock &Block : F)
    for (const PHINode &Phi : Block.phis())
      if (Register First = Info->ValueMap.lookup(&Phi))
        ByFirstRegister[First] = &Phi;
  // A wide phi becomes several in a row.
  const PHINode *Phi = nullptr;
  for (MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.phis()) {
      if (auto *Next = ByFirstRegister.lookup(MI.getOperand(0).getReg()))
        Phi = Next;
      reportInstruction(MI, Phi);
    }
}

PROBE_WRAP(Lineage, "_ZN4llvm8FastISel17selectInstructionEPKNS_11InstructionE",
           bool, SelectFast, void *Selector, const Instruction *I) {
  SaveAndRestore During(Translating, I);
  return realSelectFast(Selector, I);
}

PROBE_WRAP(
    Lineage,
    "_ZN4llvm8FastISel13tryToFoldLoadEPKNS_8LoadInstEPKNS_11InstructionE", bool,
    FoldLoad, void *Selector, const LoadInst *Load, const Instruction *User) {
  SaveAndRestore During(Translating, User);
  SaveAndRestore<const Instruction *> With(Folding, Load);
  return realFoldLoad(Selector, Load, User);
}

// IRTranslator holds a delegate for just as long as it translates instructions.
PROBE_WRAP(
    Lineage,
    "_ZN4llvm21RAIIDelegateInstallerC1ERNS_15MachineFunctionEPNS1_8DelegateE",
    void, InstallDelegate, void *Installer, MachineFunction &MF,
    void *Delegate) {
  realInstallDelegate(Installer, MF, Delegate);
  if (trackerOf(MF))
    FallsBack::hook(MF.getSubtarget().getTargetLowering());
}

PROBE_WRAP(Lineage, "_ZN4llvm21RAIIDelegateInstallerD1Ev", void, RemoveDelegate,
           void *Installer) {
  Translating = nullptr;
  realRemoveDelegate(Installer);
}

} // namespace probe
