#include "Nodes.h"
#include "Hooks.h"
#include "Report.h"
#include "Rewrites.h"
#include "Slots.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/SaveAndRestore.h"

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

/// The function whose node print_details is printing. For each memory operand
/// and unnamed global, that would number the module afresh. These two wrappers
/// give it the numbers that are already made.
static const Function *NodesFunction;

PROBE_WRAP(QuickPrinting,
           "_ZNK4llvm17MachineMemOperand5printERNS_11raw_ostreamERNS_"
           "17ModuleSlotTrackerERNS_15SmallVectorImplINS_9StringRefEEERKNS_"
           "11LLVMContextEPKNS_16MachineFrameInfoEPKNS_15TargetInstrInfoE",
           void, PrintAccess, void *Access, void *OS, ModuleSlotTracker &Fresh,
           void *Scopes, void *Context, void *Frame, void *Info) {
  realPrintAccess(Access, OS, NodesFunction ? slotsOf(*NodesFunction) : Fresh,
                  Scopes, Context, Frame, Info);
}

PROBE_WRAP(QuickPrinting,
           "_ZNK4llvm5Value14printAsOperandERNS_11raw_ostreamEbPKNS_6ModuleE",
           void, PrintOperand, const Value *V, raw_ostream &OS, bool WithType,
           const Module *M) {
  if (NodesFunction)
    V->printAsOperand(OS, WithType, slotsOf(*NodesFunction));
  else
    realPrintOperand(V, OS, WithType, M);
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
    SaveAndRestore Printing(NodesFunction, &F);
    N.print_details(OS, &DAG);
  }
}

static auto usersOf(const SDNode &N) {
#if LLVM_VERSION_MAJOR >= 20
  return N.users();
#else
  return N.uses();
#endif
}

NodeTracker::NodeTracker(SelectionDAG &DAG, bool IsDetailed)
    : DAGUpdateListener(DAG), IsDetailed(IsDetailed) {
  Current = this;
  for (SDNode &N : DAG.allnodes())
    NodeInserted(&N);
}

void NodeTracker::NodeInserted(SDNode *N) {
  // Clearing the DAG for the next block inserts its entry token again.
  if (N->getOpcode() == ISD::EntryToken) {
    IDs.clear();
    Records.clear();
    Living.clear();
    Touched.clear();
    KeepsTouches = IsLarge = false;
  }
  // The last node at this address is gone, perhaps in the step that ends here.
  if (auto Known = IDs.find(N); Known != IDs.end())
    Records[Known->second].Node = nullptr;
  beforeInsertion();
  unsigned ID = Records.size();
  if (ID == 1)
    Event(Tag::Phase) << "initial";
  IDs[N] = ID;
  Records.push_back({N});
  Living.push_back(ID);
  touch(ID);
  note(ActionKind::Made, N);
}

void NodeTracker::NodeDeleted(SDNode *N, SDNode *Equal) {
  if (Equal) {
    Event(Tag::Merge) << id(N) << id(Equal);
    if (Root == id(N))
      Root = id(Equal);
    touch(Equal);
  } else {
    beforeDeletion();
    note(ActionKind::Erased, N);
  }
  touch(N);
}

void NodeTracker::NodeUpdated(SDNode *N) {
  ++Rewirings;
  touch(N);
}

void NodeTracker::touch(const SDNode *N) {
  if (!KeepsTouches)
    return;
  // A handle uses nodes, and is none of the DAG's.
  if (auto Known = IDs.find(N); Known != IDs.end())
    touch(Known->second);
}

void NodeTracker::touch(unsigned ID) {
  if (KeepsTouches && !std::exchange(Records[ID].IsTouched, true))
    Touched.push_back(ID);
}

void NodeTracker::note(ActionKind Kind, const SDNode *N, const void *Callee) {
  // Dead nodes go by the hundred, and the first stands for the rest.
  if (IsDetailed && KeepsTouches &&
      !(Kind == ActionKind::Erased && Actions.endsWith(Kind)))
    Actions.note(Kind, id(N), currentStack(Callee));
}

void NodeTracker::noteLookup(const SDNode *N) { Lookups[N] = currentStack(); }

void NodeTracker::endActions(bool IsReported) {
  if (IsReported && IsDetailed)
    Actions.report();
  Actions.clear();
  Lookups.clear();
}

/// A change can kill old operands, alter new ones, and make users divergent.
void NodeTracker::touchNeighbours(unsigned ID) {
  const Record &R = Records[ID];
  for (Operand Was : R.Operands)
    touch(Was.ID);
  if (!R.Node)
    return;
  for (SDValue Now : R.Node->op_values())
    touch(Now.getNode());
  if (R.IsDivergent != R.Node->isDivergent())
    for (const SDNode *User : usersOf(*R.Node))
      touch(User);
}

bool NodeTracker::isReported(const SDNode *N) const {
  return Records[id(N)].IsReported;
}

unsigned NodeTracker::root() {
  if (SDValue Now = DAG.getRoot())
    Root = id(Now.getNode());
  return Root;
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
  R.IsDivergent = N.isDivergent();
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

std::vector<unsigned> NodeTracker::reportChanges(bool LookAtAll) {
  std::vector<unsigned> Changed, Removed;
  auto Look = [&](unsigned ID) {
    Record &R = Records[ID];
    // The DAG keeps a deleted node's memory, and marks it for just this test.
    if (R.Node && R.Node->getOpcode() == ISD::DELETED_NODE)
      R.Node = nullptr;
    if (R.Node ? isCurrent(R) : !std::exchange(R.IsReported, false))
      return false;
    (R.Node ? Changed : Removed).push_back(ID);
    return true;
  };
  if (LookAtAll)
    erase_if(Living, [&](unsigned ID) {
      Look(ID);
      return !Records[ID].Node;
    });
  else
    for (size_t At = 0; At < Touched.size(); ++At)
      if (Look(Touched[At]))
        touchNeighbours(Touched[At]);
  for (unsigned ID : Touched)
    Records[ID].IsTouched = false;
  Touched.clear();

  sort(Changed);
  sort(Removed);
  for (unsigned ID : Changed)
    reportNode(ID);
  return Removed;
}

void NodeTracker::reportSources(unsigned Terminator) {
  // Switches are lowered after their block, in DAGs of their own.
  auto IsKnown = [&](unsigned ID) {
    const Record &R = Records[ID];
    if (R.BuiltFor.Kind == Source::Other)
      return Terminator && R.Node->getOpcode() != ISD::TokenFactor;
    return R.BuiltFor.Kind == Source::Argument || R.BuiltFor.InstructionID;
  };
  Event E(Tag::Built);
  E << count_if(Living, IsKnown);
  for (unsigned ID : make_filter_range(Living, IsKnown)) {
    Source S = Records[ID].BuiltFor;
    bool IsInferred = S.Kind == Source::Other;
    E << ID << (IsInferred ? Terminator : S.InstructionID) << IsInferred;
  }
}

void NodeTracker::reportReplacement(SDValue From, SDValue To) {
  bool IsChain = From.getValueType() == MVT::Other;
  if (IsChain && Root == id(From.getNode()))
    Root = id(To.getNode());
  touch(From.getNode());
  note(ActionKind::Changed, From.getNode());
  if (unsigned Stack = Lookups.lookup(To.getNode()))
    Actions.note(ActionKind::Found, id(To.getNode()), Stack);
  reportLeafUsers(From.getNode());
  Event(Tag::Replacement) << id(From.getNode()) << id(To.getNode()) << IsChain;
}

void NodeTracker::reportLeafUsers(const SDNode *N) {
  if (!IsDetailed || !KeepsTouches || N->getNumOperands() > 0 ||
      N->getOpcode() == ISD::EntryToken)
    return;
  SmallVector<unsigned> Users;
  for (const SDNode *User : usersOf(*N))
    if (IDs.count(User) && isReported(User))
      Users.push_back(id(User));
  Event E(Tag::LeafUsers);
  E << id(N) << Users.size();
  for (unsigned ID : Users)
    E << ID;
}

void NodeTracker::reportDAG() {
  reportChanges(/*LookAtAll=*/true);
  // Up to this size, looking at every node after each selection costs little.
  constexpr size_t Small = 256;
  IsLarge = Living.size() > Small && has::DAGSteps; // whose hooks touch nodes
  KeepsTouches = IsLarge || IsDetailed;
  endActions(/*IsReported=*/false);
  Event E(Tag::DAG);
  E << root() << DAG.allnodes_size();
  for (const SDNode &N : DAG.allnodes())
    E << id(&N);
}

void NodeTracker::reportEdit() {
  std::vector<unsigned> Removed = reportChanges(/*LookAtAll=*/!IsLarge);
  endActions(/*IsReported=*/true);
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
