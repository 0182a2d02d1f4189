// Wraps the ways in which LLVM builds and changes a DAG that reach no listener,
// or reach it without saying what replaced what.

#include "Hooks.h"
#include "Instructions.h"
#include "Rewrites.h"

using namespace llvm;

namespace probe {

void reportReplacement(SDValue From, SDValue To) {
  NodeTracker *Nodes = NodeTracker::current();
  if (Nodes && Nodes->IsDetailed && From && To &&
      From.getNode() != To.getNode())
    Nodes->reportReplacement(From, To);
}

static void touch(const SDNode *N) {
  if (NodeTracker *Nodes = NodeTracker::current())
    Nodes->touch(N);
}

static void note(ActionKind Kind, const SDNode *N) {
  if (NodeTracker *Nodes = NodeTracker::current())
    Nodes->note(Kind, N);
}

static void replacing(SDValue From, SDValue To) {
  if (!From || !To)
    return;
  beforeReplacement(From.getNode());
  touch(From.getNode());
  touch(To.getNode());
  reportReplacement(From, To);
}

#define PROBE_DAG(Rest) "_ZN4llvm12SelectionDAG" Rest

PROBE_WRAP(DAGSteps, PROBE_DAG("18ReplaceAllUsesWithENS_7SDValueES1_"), void,
           ReplaceOnly, SelectionDAG *DAG, SDValue From, SDValue To) {
  replacing(From, To);
  realReplaceOnly(DAG, From, To);
}

PROBE_WRAP(DAGSteps, PROBE_DAG("25ReplaceAllUsesOfValueWithENS_7SDValueES1_"),
           void, ReplaceValue, SelectionDAG *DAG, SDValue From, SDValue To) {
  replacing(From, To);
  realReplaceValue(DAG, From, To);
}

PROBE_WRAP(DAGSteps,
           PROBE_DAG("26ReplaceAllUsesOfValuesWithEPKNS_7SDValueES3_j"), void,
           ReplaceValues, SelectionDAG *DAG, const SDValue *From,
           const SDValue *To, unsigned Count) {
  for (unsigned I = 0; I < Count; ++I)
    replacing(From[I], To[I]);
  realReplaceValues(DAG, From, To, Count);
}

PROBE_WRAP(DAGSteps, PROBE_DAG("18ReplaceAllUsesWithEPNS_6SDNodeES2_"), void,
           ReplaceNode, SelectionDAG *DAG, SDNode *From, SDNode *To) {
  for (unsigned I = 0; I < std::min(From->getNumValues(), To->getNumValues());
       ++I)
    replacing(SDValue(From, I), SDValue(To, I));
  realReplaceNode(DAG, From, To);
}

PROBE_WRAP(DAGSteps,
           PROBE_DAG("18ReplaceAllUsesWithEPNS_6SDNodeEPKNS_7SDValueE"), void,
           ReplaceResults, SelectionDAG *DAG, SDNode *From, const SDValue *To) {
  for (unsigned I = 0; I < From->getNumValues(); ++I)
    replacing(SDValue(From, I), To[I]);
  realReplaceResults(DAG, From, To);
}

PROBE_WRAP(DAGSteps, PROBE_DAG("10DeleteNodeEPNS_6SDNodeE"), void, DeleteNode,
           SelectionDAG *DAG, SDNode *N) {
  beforeDeletion();
  touch(N);
  note(ActionKind::Erased, N);
  realDeleteNode(DAG, N);
}

PROBE_WRAP(DAGSteps, PROBE_DAG("15RemoveDeadNodesEv"), void, Sweep,
           SelectionDAG *DAG) {
  beforeSweep();
  realSweep(DAG);
}

PROBE_WRAP(DAGSteps,
           PROBE_DAG("11MorphNodeToEPNS_6SDNodeEjNS_8SDVTListENS_8ArrayRefINS_"
                     "7SDValueEEE"),
           SDNode *, Morph, SelectionDAG *DAG, SDNode *N, unsigned Opcode,
           SDVTList Types, ArrayRef<SDValue> Operands) {
  touch(N);
  note(ActionKind::Changed, N);
  return realMorph(DAG, N, Opcode, Types, Operands);
}

/// Returns the member of a FoldingSet as a node, if it is one of a detailed
/// function's DAG. LLVM has many other such sets.
static const SDNode *asDetailedNode(const FoldingSetNode *Member) {
  NodeTracker *Nodes = NodeTracker::current();
  auto *N = static_cast<const SDNode *>(Member);
  return Nodes && Nodes->IsDetailed && Nodes->has(N) ? N : nullptr;
}

// SelectNodeTo shows only in that it takes the node out of the DAG's set.
PROBE_WRAP(NodeLookups, "_ZN4llvm14FoldingSetBase10RemoveNodeEPNS0_4NodeE",
           bool, LeaveSet, void *Set, FoldingSetNode *Member) {
  if (const SDNode *N = asDetailedNode(Member); N && !isInPhase())
    note(ActionKind::Changed, N);
  return realLeaveSet(Set, Member);
}

// getNode and getConstant make no node if they find an equal one here.
PROBE_WRAP(NodeLookups,
           "_ZN4llvm14FoldingSetBase19FindNodeOrInsertPosERKNS_"
           "16FoldingSetNodeIDERPvRKNS0_14FoldingSetInfoE",
           FoldingSetNode *, FindInSet, void *Set, void *Key, void *Place,
           void *Info) {
  FoldingSetNode *Member = realFindInSet(Set, Key, Place, Info);
  if (const SDNode *N = asDetailedNode(Member))
    afterLookup(N);
  return Member;
}

/// Updates N's operands, which gives another node if an equal one exists.
template <class... Operands>
static SDNode *update(SDNode *(*Real)(SelectionDAG *, SDNode *, Operands...),
                      SelectionDAG *DAG, SDNode *N, Operands... New) {
  beforeOperandUpdate(N);
  note(ActionKind::Changed, N);
  SDNode *Result = Real(DAG, N, New...);
  touch(Result);
  for (unsigned I = 0; I < N->getNumValues(); ++I)
    reportReplacement(SDValue(N, I), SDValue(Result, I));
  afterOperandUpdate(Result);
  return Result;
}

#define PROBE_UPDATE(Rest, Name, ...)                                          \
  PROBE_WRAP(DAGSteps, PROBE_DAG("18UpdateNodeOperandsEPNS_6SDNodeENS_" Rest), \
             SDNode *, Name, SelectionDAG *DAG, SDNode *N, __VA_ARGS__)

PROBE_UPDATE("7SDValueE", Update1, SDValue A) {
  return update(realUpdate1, DAG, N, A);
}
PROBE_UPDATE("7SDValueES3_", Update2, SDValue A, SDValue B) {
  return update(realUpdate2, DAG, N, A, B);
}
PROBE_UPDATE("7SDValueES3_S3_", Update3, SDValue A, SDValue B, SDValue C) {
  return update(realUpdate3, DAG, N, A, B, C);
}
PROBE_UPDATE("7SDValueES3_S3_S3_", Update4, SDValue A, SDValue B, SDValue C,
             SDValue D) {
  return update(realUpdate4, DAG, N, A, B, C, D);
}
PROBE_UPDATE("7SDValueES3_S3_S3_S3_", Update5, SDValue A, SDValue B, SDValue C,
             SDValue D, SDValue E) {
  return update(realUpdate5, DAG, N, A, B, C, D, E);
}
PROBE_UPDATE("8ArrayRefINS_7SDValueEEE", UpdateAll, ArrayRef<SDValue> All) {
  return update(realUpdateAll, DAG, N, All);
}

PROBE_WRAP(Lineage, "_ZN4llvm19SelectionDAGBuilder5visitERKNS_11InstructionE",
           void, Build, void *Builder, const Instruction &I) {
  NodeTracker::Building = {NodeTracker::Source::Instruction, instructionID(I)};
  realBuild(Builder, I);
  NodeTracker::Building = {};
}

PROBE_WRAP(Lineage,
           "_ZN4llvm16SelectionDAGISel14LowerArgumentsERKNS_8FunctionE", void,
           LowerArguments, void *Selector, const Function &F) {
  NodeTracker::Building = {NodeTracker::Source::Argument};
  realLowerArguments(Selector, F);
  NodeTracker::Building = {};
}

// The type legalizer has a pair of methods for each action, and keeps most
// results in tables of its own until their users' turn.
#define PROBE_TYPES(Rest) "_ZN4llvm16DAGTypeLegalizer" Rest
#define PROBE_TYPE_STEP(Result, Length, Name, Action)                          \
  PROBE_WRAP(TypeSteps, PROBE_TYPES(#Length #Name "EPNS_6SDNodeEj"), Result,   \
             Name, void *Legalizer, SDNode *N, unsigned Number) {              \
    beginTypeStep(N, Action);                                                  \
    return real##Name(Legalizer, N, Number);                                   \
  }
#define PROBE_ONE_RESULT(Length, Name)                                         \
  PROBE_WRAP(TypeSteps, PROBE_TYPES(#Length #Name "ENS_7SDValueES1_"), void,   \
             Name, void *Legalizer, SDValue From, SDValue To) {                \
    reportReplacement(From, To);                                               \
    real##Name(Legalizer, From, To);                                           \
  }
#define PROBE_TWO_RESULTS(Length, Name)                                        \
  PROBE_WRAP(TypeSteps, PROBE_TYPES(#Length #Name "ENS_7SDValueES1_S1_"),      \
             void, Name, void *Legalizer, SDValue From, SDValue Low,           \
             SDValue High) {                                                   \
    reportReplacement(From, Low);                                              \
    reportReplacement(From, High);                                             \
    real##Name(Legalizer, From, Low, High);                                    \
  }

PROBE_TYPE_STEP(void, 20, PromoteIntegerResult, "promote")
PROBE_TYPE_STEP(void, 21, SoftPromoteHalfResult, "soft promote")
PROBE_TYPE_STEP(void, 19, ExpandIntegerResult, "expand")
PROBE_TYPE_STEP(void, 17, ExpandFloatResult, "expand")
PROBE_TYPE_STEP(void, 17, SoftenFloatResult, "soften")
PROBE_TYPE_STEP(void, 21, ScalarizeVectorResult, "scalarize")
PROBE_TYPE_STEP(void, 17, SplitVectorResult, "split")
PROBE_TYPE_STEP(void, 17, WidenVectorResult, "widen")

PROBE_TYPE_STEP(bool, 21, PromoteIntegerOperand, "promote operand")
PROBE_TYPE_STEP(bool, 22, SoftPromoteHalfOperand, "soft promote operand")
PROBE_TYPE_STEP(bool, 20, ExpandIntegerOperand, "expand operand")
PROBE_TYPE_STEP(bool, 18, ExpandFloatOperand, "expand operand")
PROBE_TYPE_STEP(bool, 18, SoftenFloatOperand, "soften operand")
PROBE_TYPE_STEP(bool, 22, ScalarizeVectorOperand, "scalarize operand")
PROBE_TYPE_STEP(bool, 18, SplitVectorOperand, "split operand")
PROBE_TYPE_STEP(bool, 18, WidenVectorOperand, "widen operand")

PROBE_ONE_RESULT(18, SetPromotedInteger)
PROBE_ONE_RESULT(19, SetSoftPromotedHalf)
PROBE_ONE_RESULT(16, SetSoftenedFloat)
PROBE_ONE_RESULT(19, SetScalarizedVector)
PROBE_ONE_RESULT(16, SetWidenedVector)
PROBE_TWO_RESULTS(18, SetExpandedInteger)
PROBE_TWO_RESULTS(16, SetExpandedFloat)
PROBE_TWO_RESULTS(14, SetSplitVector)

#if LLVM_VERSION_MAJOR < 23
PROBE_TYPE_STEP(void, 18, PromoteFloatResult, "promote")
PROBE_TYPE_STEP(bool, 19, PromoteFloatOperand, "promote operand")
PROBE_ONE_RESULT(16, SetPromotedFloat)
#endif

} // namespace probe
