#include "Rewrites.h"
#include "Hooks.h"
#include "Report.h"
#include "llvm/CodeGen/TargetLowering.h"

using namespace llvm;

namespace probe {
namespace {

using Listener = SelectionDAG::DAGUpdateListener;

enum Author { Unknown, TargetCode, GenericCode };

/// How well a step's visited node is known, from worst to best.
enum class Evidence { None, Replaced, ReplacedAfterVisit, Told };

struct Step {
  unsigned Visited = 0;
  Evidence Known = Evidence::None;
  Author By = GenericCode;
  StringRef Action;
  bool IsFinished = false; // only the removal of dead nodes can still join it
  bool MadeCall = false;
};

struct Phase {
  NodeTracker &Nodes;
  PhaseKind Kind;
  const Listener *Outermost; // the newest listener when the phase began
  Step Now = {};
  unsigned TargetDepth = 0;
  bool IsLegalizing = Kind == PhaseKind::Operations;
};

std::optional<Phase> Running;

bool runs(PhaseKind Kind) { return Running && Running->Kind == Kind; }

void endStep(bool IsLast = false) {
  Step S = std::exchange(Running->Now, {});
  NodeTracker &Nodes = Running->Nodes;
  if (!IsLast && !Nodes.isTouched())
    return Nodes.endActions(/*IsReported=*/false);
  if (S.MadeCall && S.Action == "expand")
    S.Action = "libcall";
  std::vector<unsigned> Removed = Nodes.reportChanges(/*LookAtAll=*/IsLast);
  Nodes.endActions(/*IsReported=*/true);
  Event E(Tag::Rewrite);
  E << (S.Known == Evidence::None ? 0 : S.Visited + 1) << S.By << S.Action
    << Nodes.root() << Removed.size();
  for (unsigned ID : Removed)
    E << ID;
}

void noteVisited(const SDNode *N, Evidence Known) {
  Step &S = Running->Now;
  if (Known <= S.Known)
    return;
  S.Visited = Running->Nodes.id(N);
  S.Known = Known;
}

void beginStep(const SDNode *N) {
  endStep();
  noteVisited(N, Evidence::Told);
}

const Listener *newestListener(SelectionDAG &DAG) { return Listener(DAG).Next; }

/// The combiner calls nothing at the start of a visit. But it constructs a
/// listener for each, second to one for its whole run. This marks that listener
/// with a copy of its vtable, so an unmarked one means a new visit.
bool isNewCombinerVisit() {
  const Listener *L = newestListener(Running->Nodes.DAG);
  while (L->Next && L->Next->Next != Running->Outermost)
    L = L->Next;
  if (!L->Next)
    return false;
  // An offset and type information, then two destructors and three methods.
  constexpr size_t Header = 2, Methods = 5;
  static void *Copy[Header + Methods];
  void **&Table = *reinterpret_cast<void ***>(const_cast<Listener *>(L));
  if (Table == Copy + Header)
    return false;
  std::copy(Table - Header, Table + Methods, Copy);
  Table = Copy + Header;
  return true;
}

/// Ends the last step if what LLVM is about to do belongs to another.
void beforeChange() {
  if (Running->TargetDepth == 0 &&
      (runs(PhaseKind::Combine) ? isNewCombinerVisit()
                                : Running->Now.IsFinished))
    endStep();
}

/// The type under which the legalizers look up N's action.
EVT actionType(const SDNode &N) {
  switch (N.getOpcode()) {
  case ISD::STORE:
  case ISD::STRICT_SINT_TO_FP:
  case ISD::STRICT_UINT_TO_FP:
  case ISD::STRICT_FSETCC:
  case ISD::STRICT_FSETCCS:
    return N.getOperand(1).getValueType();
  case ISD::ATOMIC_STORE:
    return cast<AtomicSDNode>(N).getVal().getValueType();
  case ISD::BR_CC:
    return N.getOperand(2).getValueType();
  case ISD::SINT_TO_FP:
  case ISD::UINT_TO_FP:
  case ISD::EXTRACT_VECTOR_ELT:
  case ISD::SETCC:
  case ISD::SELECT_CC:
    return N.getOperand(0).getValueType();
  default:
    return N.getValueType(0);
  }
}

/// What generic code does to a node that is not legal, and that the target has
/// not lowered itself.
StringRef genericAction(const SDNode &N) {
  const TargetLowering &TLI = Running->Nodes.DAG.getTargetLoweringInfo();
  bool Promotes = TLI.getOperationAction(N.getOpcode(), actionType(N)) ==
                  TargetLowering::Promote;
  return Promotes ? "promote" : "expand";
}

/// Runs the target's code. Whatever it calls is part of the same step.
template <class Callable> auto inTarget(Callable Run) {
  ++Running->TargetDepth;
  auto Result = Run();
  --Running->TargetDepth;
  return Result;
}

void creditTarget(StringRef Action, const SDNode *N, const void *Hook) {
  Running->Nodes.note(ActionKind::Answered, N, Hook);
  Running->Now.By = TargetCode;
  Running->Now.Action = Action;
}

PROBE_VIRTUAL(DAGSteps, TargetLowering, PerformDAGCombine, SDValue,
              TargetCombine, TargetLowering *TLI, SDNode *N,
              TargetLowering::DAGCombinerInfo &Info) {
  auto Run = [&] { return TargetCombine::callOriginal(TLI, N, Info); };
  if (!runs(PhaseKind::Combine) || Running->TargetDepth > 0)
    return Run();
  beforeChange();
  noteVisited(N, Evidence::Told);
  // A target may also change the DAG and then say that it did nothing.
  unsigned Before = Running->Nodes.rewirings();
  SDValue Result = inTarget(Run);
  if (Result || Running->Nodes.rewirings() != Before)
    creditTarget("", N, TargetCombine::original(TLI));
  return Result;
}

PROBE_VIRTUAL(DAGSteps, TargetLowering, LowerOperation, SDValue, Lower,
              TargetLowering *TLI, SDValue Op, SelectionDAG &DAG) {
  auto Run = [&] { return Lower::callOriginal(TLI, Op, DAG); };
  if (!Running || Running->TargetDepth > 0 || runs(PhaseKind::Types))
    return Run();
  if (runs(PhaseKind::Operations))
    beginStep(Op.getNode());
  SDValue Result = inTarget(Run);
  if (Result)
    creditTarget("custom", Op.getNode(), Lower::original(TLI));
  if (runs(PhaseKind::Operations) && (!Result || Result == Op)) {
    // Generic code goes on with this node, or else with any other.
    Running->Now.IsFinished = bool(Result);
    if (!Result)
      Running->Now.Known = Evidence::Replaced;
  }
  if (runs(PhaseKind::Vectors) && Result && Result != Op)
    for (unsigned I = 0, Count = Op->getNumValues(); I < Count; ++I)
      reportReplacement(Op.getValue(I),
                        Count == 1 ? Result : Result.getValue(I));
  return Result;
}

template <class Method>
void lowerTypes(TargetLowering *TLI, SDNode *N,
                SmallVectorImpl<SDValue> &Results, SelectionDAG &DAG) {
  Method::callOriginal(TLI, N, Results, DAG);
  if (runs(PhaseKind::Types) && !Results.empty())
    creditTarget("custom", N, Method::original(TLI));
}

PROBE_VIRTUAL(TypeSteps, TargetLowering, ReplaceNodeResults, void, LowerResults,
              TargetLowering *TLI, SDNode *N, SmallVectorImpl<SDValue> &Results,
              SelectionDAG &DAG) {
  lowerTypes<LowerResults>(TLI, N, Results, DAG);
}

PROBE_VIRTUAL(TypeSteps, TargetLowering, LowerOperationWrapper, void,
              LowerOperands, TargetLowering *TLI, SDNode *N,
              SmallVectorImpl<SDValue> &Results, SelectionDAG &DAG) {
  lowerTypes<LowerOperands>(TLI, N, Results, DAG);
}

PROBE_VIRTUAL(DAGSteps, TargetLowering, LowerCall, SDValue, LowerCall,
              TargetLowering *TLI, TargetLowering::CallLoweringInfo &Call,
              SmallVectorImpl<SDValue> &Results) {
  if (Running)
    Running->Now.MadeCall = true;
  return LowerCall::callOriginal(TLI, Call, Results);
}

/// The combiner asks about the node that it visits, and then replaces one that
/// may lie far below it.
bool noteSimplified(SDValue Op, bool Simplified) {
  if (Simplified && runs(PhaseKind::Combine) && Running->TargetDepth == 0) {
    beforeChange();
    if (Op->getCombinerWorklistIndex() < -1)
      noteVisited(Op.getNode(), Evidence::ReplacedAfterVisit);
  }
  return Simplified;
}

} // namespace

void recordRewrites(PhaseKind Kind, function_ref<void()> Run) {
  NodeTracker &Nodes = *NodeTracker::current();
  if (!Nodes.IsDetailed ||
      !(Kind == PhaseKind::Types ? has::TypeSteps : has::DAGSteps))
    return Run();
  const TargetLowering *TLI = &Nodes.DAG.getTargetLoweringInfo();
  TargetCombine::hook(TLI);
  Lower::hook(TLI);
  LowerResults::hook(TLI);
  LowerOperands::hook(TLI);
  LowerCall::hook(TLI);
  Running.emplace(Phase{Nodes, Kind, newestListener(Nodes.DAG)});
  Run();
  endStep();
  endStep(/*IsLast=*/true);
  Running.reset();
}

void beforeInsertion() {
  if (Running)
    beforeChange();
}

void beforeDeletion() {
  // Nodes that die between visits belong to the step that left them unused.
  if (runs(PhaseKind::Combine))
    beforeChange();
  // Legalize deletes a node as soon as it has replaced it.
  else if (runs(PhaseKind::Operations) && Running->TargetDepth == 0)
    Running->Now.IsFinished = true;
}

void beforeSweep() {
  if (Running && Running->TargetDepth == 0 && !runs(PhaseKind::Operations))
    endStep();
}

void beforeReplacement(const SDNode *From) {
  if (!Running || Running->TargetDepth > 0)
    return;
  beforeChange();
  Step &S = Running->Now;
  if (runs(PhaseKind::Operations) && S.By != TargetCode)
    S.Known = Evidence::None; // The node itself is replaced last.
  // The combiner marks what it has taken from its worklist with -2.
  bool WasVisited =
      runs(PhaseKind::Combine) && From->getCombinerWorklistIndex() < -1;
  if (Running->Nodes.isReported(From))
    noteVisited(From,
                WasVisited ? Evidence::ReplacedAfterVisit : Evidence::Replaced);
  if (Running->IsLegalizing && S.By != TargetCode)
    S.Action = genericAction(*From);
}

void beforeOperandUpdate(const SDNode *N) {
  if (!Running || Running->TargetDepth > 0)
    return;
  // The vector legalizer starts on each node by updating its operands.
  if (runs(PhaseKind::Vectors)) {
    beginStep(N);
    Running->Now.Action = "update operands";
    return;
  }
  beforeChange();
  if (Running->Nodes.isReported(N))
    noteVisited(N, Evidence::Replaced);
}

void afterOperandUpdate(const SDNode *N) {
  if (!runs(PhaseKind::Vectors) || Running->TargetDepth > 0)
    return;
  beginStep(N);
  Running->Now.Action = genericAction(*N);
}

void afterLookup(const SDNode *Found) {
  // Only the combiner shows exactly which step a lookup belongs to.
  if (!runs(PhaseKind::Combine))
    return;
  beforeChange();
  Running->Nodes.noteLookup(Found);
}

bool isInPhase() { return Running.has_value(); }

void beginTypeStep(const SDNode *N, StringRef Action) {
  if (!Running)
    return;
  beginStep(N);
  Running->Now.Action = Action;
}

std::optional<unsigned> visitedNode() {
  if (!Running || Running->Now.Known != Evidence::Told)
    return std::nullopt;
  // Generic code in the other phases moves on to the next node unseen.
  if (Running->TargetDepth > 0 || runs(PhaseKind::Types) ||
      runs(PhaseKind::Vectors))
    return Running->Now.Visited;
  return std::nullopt;
}

std::optional<StepUnderWay> dagStepUnderWay() {
  std::optional<unsigned> Visited = visitedNode();
  if (!Visited)
    return std::nullopt;
  // Until the target's code returns, the action is what generic code would do.
  return StepUnderWay{*Visited,
                      Running->TargetDepth > 0 ? "" : Running->Now.Action};
}

// The last combine legalizes each node before it visits it.
PROBE_WRAP(DAGSteps,
           "_ZN4llvm12SelectionDAG10LegalizeOpEPNS_6SDNodeERNS_"
           "14SmallSetVectorIS2_Lj16EEE",
           bool, LegalizeOp, SelectionDAG *DAG, SDNode *N, void *Updated) {
  if (!Running)
    return realLegalizeOp(DAG, N, Updated);
  beforeChange();
  noteVisited(N, Evidence::Told);
  Running->IsLegalizing = true;
  bool Survives = realLegalizeOp(DAG, N, Updated);
  Running->IsLegalizing = false;
  if (Survives)
    beginStep(N);
  return Survives;
}

PROBE_WRAP(DAGSteps,
           "_ZNK4llvm14TargetLowering20SimplifyDemandedBitsENS_7SDValueERKNS_"
           "5APIntES4_RNS_9KnownBitsERNS0_17TargetLoweringOptEjb",
           bool, SimplifyBits, void *TLI, SDValue Op, void *Bits, void *Lanes,
           void *Known, void *Change, unsigned Depth, bool AssumeOneUse) {
  return noteSimplified(Op, realSimplifyBits(TLI, Op, Bits, Lanes, Known,
                                             Change, Depth, AssumeOneUse));
}

PROBE_WRAP(DAGSteps,
           "_ZNK4llvm14TargetLowering26SimplifyDemandedVectorEltsENS_"
           "7SDValueERKNS_5APIntERS2_S5_RNS0_17TargetLoweringOptEjb",
           bool, SimplifyLanes, void *TLI, SDValue Op, void *Lanes, void *Undef,
           void *Zero, void *Change, unsigned Depth, bool AssumeOneUse) {
  return noteSimplified(Op, realSimplifyLanes(TLI, Op, Lanes, Undef, Zero,
                                              Change, Depth, AssumeOneUse));
}

} // namespace probe
