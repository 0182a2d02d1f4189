#include "Nodes.h"
#include "Report.h"
#include "Stages.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace llvm;

namespace probe {

static ArrayRef<MachineMemOperand *> memoryOperands(const SDNode &N,
                                                    MachineMemOperand *&One) {
  if (auto *Machine = dyn_cast<MachineSDNode>(&N))
    return Machine->memoperands();
  if (auto *Access = dyn_cast<MemSDNode>(&N))
    return One = Access->getMemOperand();
  return {};
}

/// Sums up all that LLVM changes in a node in place, other than its operands.
static uint64_t fingerprint(const SDNode &N) {
  uint64_t Sum = 0;
  auto Add = [&](uint64_t Part) { Sum = (Sum ^ Part) * 0x100000001b3 + 1; };
  Add(N.getOpcode());
  Add(N.isDivergent());
  Add(reinterpret_cast<uintptr_t>(N.getVTList().VTs));
  SDNodeFlags F = N.getFlags();
#if LLVM_VERSION_MAJOR >= 20
  uint32_t Bits = 0;
  static_assert(sizeof F <= sizeof Bits);
  memcpy(&Bits, &F, sizeof F);
  Add(Bits);
#else
  for (bool Flag :
       {F.hasNoUnsignedWrap(), F.hasNoSignedWrap(), F.hasExact(),
        F.hasDisjoint(), F.hasNonNeg(), F.hasNoNaNs(), F.hasNoInfs(),
        F.hasNoSignedZeros(), F.hasAllowReciprocal(), F.hasAllowContract(),
        F.hasApproximateFuncs(), F.hasAllowReassociation(), F.hasNoFPExcept()})
    Add(Flag);
#endif
  MachineMemOperand *One;
  for (const MachineMemOperand *Memory : memoryOperands(N, One)) {
    Add(reinterpret_cast<uintptr_t>(Memory));
    Add(reinterpret_cast<uintptr_t>(Memory->getOpaqueValue()));
    Add(reinterpret_cast<uintptr_t>(Memory->getRanges()));
    Add(Memory->getBaseAlign().value());
    Add(Memory->getFlags());
    Add(Memory->getOffset());
  }
  return Sum;
}

/// Prints a node's flags and details, with names where LLVM prints addresses.
static void printDetails(const SDNode &N, const SelectionDAG &DAG,
                         raw_ostream &OS) {
  const Function &F = DAG.getMachineFunction().getFunction();
  auto *Source = dyn_cast<SrcValueSDNode>(&N);
  auto *Metadata = dyn_cast<MDNodeSDNode>(&N);
  if (auto *Label = dyn_cast<BasicBlockSDNode>(&N)) {
    const MachineBasicBlock &Block = *Label->getBasicBlock();
    OS << '<';
    if (const BasicBlock *IR = Block.getBasicBlock(); IR && IR->hasName())
      OS << IR->getName() << ' ';
    OS << printMBBReference(Block) << '>';
  } else if (Source && Source->getValue()) {
    Source->getValue()->printAsOperand(OS << '<', false, slotsOf(F));
    OS << '>';
  } else if (Metadata && Metadata->getMD()) {
    Metadata->getMD()->printAsOperand(OS << '<', slotsOf(F));
    OS << '>';
  } else {
    N.print_details(OS, &DAG);
  }
}

NodeTracker::NodeTracker(SelectionDAG &DAG) : DAGUpdateListener(DAG) {
  for (SDNode &N : DAG.allnodes())
    NodeInserted(&N);
}

void NodeTracker::NodeInserted(SDNode *N) {
  // Clearing the DAG for the next block inserts its entry token again.
  if (N->getOpcode() == ISD::EntryToken) {
    IDs.clear();
    Records.clear();
    Living.clear();
  }
  unsigned ID = Records.size();
  if (ID == 1) {
    Event(Tag::Phase) << "initial";
    flushReport();
  }
  if (auto [Known, IsNew] = IDs.try_emplace(N, ID); !IsNew)
    Records[std::exchange(Known->second, ID)].Node = nullptr;
  Records.push_back({N});
  Living.push_back(ID);
}

void NodeTracker::NodeDeleted(SDNode *N, SDNode *Equal) {
  if (Equal)
    Event(Tag::Merge) << id(N) << id(Equal);
}

bool NodeTracker::isCurrent(const Record &R) const {
  const SDNode &N = *R.Node;
  if (!R.IsReported || R.Operands.size() != N.getNumOperands())
    return false;
  const SDUse *Now = N.op_begin();
  for (Operand Was : R.Operands) {
    if (Records[Was.ID].Node != Now->getNode() || Was.Result != Now->getResNo())
      return false;
    ++Now;
  }
  return R.Fingerprint == fingerprint(N);
}

void NodeTracker::reportNode(unsigned ID) {
  Record &R = Records[ID];
  const SDNode &N = *R.Node;
  R.IsReported = true;
  R.Fingerprint = fingerprint(N);
  R.Operands.clear();
  for (SDValue Value : N.op_values())
    R.Operands.push_back({id(Value.getNode()), Value.getResNo()});

  SmallString<128> Text;
  raw_svector_ostream OS(Text);
  Event E(Tag::Node);
  auto AddText = [&] {
    E << Text.str();
    Text.clear();
  };
  E << ID << N.getOperationName(&DAG) << N.isMachineOpcode() << N.isDivergent();
  N.print_types(OS, &DAG);
  AddText();
  printDetails(N, DAG, OS);
  AddText();
  E << R.Operands.size();
  for (Operand Op : R.Operands)
    E << Op.ID << Op.Result;

  MachineMemOperand *One;
  ArrayRef<MachineMemOperand *> Accesses = memoryOperands(N, One);
  E << Accesses.size();
  for (const MachineMemOperand *Memory : Accesses) {
    const MachineFunction &MF = DAG.getMachineFunction();
    SmallVector<StringRef, 0> ScopeNames;
    Memory->print(OS, slotsOf(MF.getFunction()), ScopeNames, *DAG.getContext(),
                  &MF.getFrameInfo(), MF.getSubtarget().getInstrInfo());
    AddText();
  }
}

/// Looks at every node, because many changes reach no listener. Returns the
/// ids of those that were reported and are now gone.
std::vector<unsigned> NodeTracker::reportChangedNodes() {
  std::vector<unsigned> Removed;
  erase_if(Living, [&](unsigned ID) {
    Record &R = Records[ID];
    // The DAG keeps a deleted node's memory, and marks it for just this test.
    if (R.Node && R.Node->getOpcode() == ISD::DELETED_NODE)
      R.Node = nullptr;
    if (!R.Node && R.IsReported)
      Removed.push_back(ID);
    else if (R.Node && !isCurrent(R))
      reportNode(ID);
    return !R.Node;
  });
  return Removed;
}

void NodeTracker::reportDAG() {
  reportChangedNodes();
  Event E(Tag::DAG);
  E << id(DAG.getRoot().getNode()) << DAG.allnodes_size();
  for (const SDNode &N : DAG.allnodes())
    E << id(&N);
}

void NodeTracker::reportEdit() {
  std::vector<unsigned> Removed = reportChangedNodes();
  Event E(Tag::Edit);
  E << id(DAG.getRoot().getNode()) << Removed.size();
  for (unsigned ID : Removed)
    E << ID;
}

void NodeTracker::reportAddresses() {
  for (const SDNode &N : DAG.allnodes())
    Event(Tag::Address) << reinterpret_cast<uintptr_t>(&N) << id(&N);
}

} // namespace probe
