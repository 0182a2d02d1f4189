#include "Selection.h"

#include "Candidates.h"
#include "Hooks.h"
#include "Instructions.h"
#include "Job.h"
#include "NodeFacts.h"
#include "Nodes.h"
#include "Observer.h"
#include "Report.h"
#include "Rewrites.h"
#include "Why.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/Support/CRC.h"

using namespace llvm;

namespace probe {
namespace {

/// One selector, with the state of the block that it is working on.
struct Watched {
  SelectionDAGISel &Selector;
  NodeTracker Nodes;
  FactReporter Facts;
  bool HasUsedTable = false; // in any block
  bool AreVectorsLegal = false, HasTrace = false, IsSelecting = false;

  Watched(SelectionDAGISel &S, bool IsDetailed)
      : Selector(S), Nodes(*S.CurDAG, IsDetailed) {}
};

DenseMap<const SelectionDAG *, SelectionDAGISel *> Selectors;

/// Null unless the function that is being selected has an observer.
std::unique_ptr<Watched> Observed;

/// The same, from a block's first combine until its scheduling.
Watched *Active;

void enterPhase(StringRef Name) { Event(Tag::Phase) << Name; }

/// Whether the job wants the candidates of selections, and facts about nodes.
bool wantsReasons() {
  return Active->Nodes.IsDetailed && !job().WithoutReasons;
}

/// Reports the result of a phase before selection.
void reportDAG() {
  if (wantsReasons())
    Active->Facts.report(Active->Selector, Active->Nodes);
  Active->Nodes.reportDAG();
}

PROBE_VIRTUAL(Trace, SelectionDAGISel, Select, void, Select,
              SelectionDAGISel *S, SDNode *N) {
  // A step includes whatever the target selects on the way.
  if (!Active || Active->IsSelecting)
    return Select::callOriginal(S, N);
  if (!std::exchange(Active->HasTrace, true))
    reportDAG();
  beforeSelection(*S);
  Event(Tag::Select) << Active->Nodes.id(N);
  Active->Nodes.reportLeafUsers(N);
  Active->Nodes.touch(N);
  Active->IsSelecting = true;
  Select::callOriginal(S, N);
  Active->IsSelecting = false;
  Active->Nodes.reportEdit();
  afterSelection();
}

/// A check may delete the node that it looks at, so its id is taken first.
template <class Callable>
bool reportCheck(CheckKind Kind, unsigned Number, const SDNode *N,
                 Callable Check) {
  if (!Active || !job().PressureAfter.empty())
    return Check();
  unsigned ID = N ? Active->Nodes.id(N) : 0;
  bool IsReplayed = wantsReasons();
  unsigned Offset = IsReplayed ? beforeCheck(Kind, Number, N) : 0;
  bool Holds = isForced(Kind, Number, ID) || Check();
  Event(Tag::Check) << Kind << Number << ID << Holds << Offset;
  if (IsReplayed)
    afterCheck(Holds, Check);
  return Holds;
}

#if LLVM_VERSION_MAJOR >= 21
using Checked = SDValue;
using CheckedOperands = ArrayRef<SDValue>;
const SDNode *nodeOf(SDValue Value) { return Value.getNode(); }
Checked asChecked(SDValue Value) { return Value; }
#else
using Checked = SDNode *;
using CheckedOperands = const SmallVectorImpl<SDValue> &;
const SDNode *nodeOf(const SDNode *N) { return N; }
Checked asChecked(SDValue Value) { return Value.getNode(); }
#endif

PROBE_VIRTUAL(Trace, SelectionDAGISel, CheckPatternPredicate, bool,
              PatternPredicate, SelectionDAGISel *S, unsigned Number) {
  return reportCheck(OfSubtarget, Number, nullptr,
                     [&] { return PatternPredicate::callOriginal(S, Number); });
}

PROBE_VIRTUAL(Trace, SelectionDAGISel, CheckNodePredicate, bool, NodePredicate,
              SelectionDAGISel *S, Checked N, unsigned Number) {
  return reportCheck(OfNode, Number, nodeOf(N),
                     [&] { return NodePredicate::callOriginal(S, N, Number); });
}

PROBE_VIRTUAL(Trace, SelectionDAGISel, CheckNodePredicateWithOperands, bool,
              OperandPredicate, SelectionDAGISel *S, Checked N, unsigned Number,
              CheckedOperands Operands) {
  return reportCheck(OfNode, Number, nodeOf(N), [&] {
    return OperandPredicate::callOriginal(S, N, Number, Operands);
  });
}

PROBE_VIRTUAL(Trace, SelectionDAGISel, CheckComplexPattern, bool,
              ComplexPattern, SelectionDAGISel *S, SDNode *Root, SDNode *Parent,
              SDValue Value, unsigned Number,
              SmallVectorImpl<std::pair<SDValue, SDNode *>> &Matched) {
  return reportCheck(OfComplexPattern, Number, Value.getNode(), [&] {
    bool Holds =
        ComplexPattern::callOriginal(S, Root, Parent, Value, Number, Matched);
    takeRecords(Matched);
    return Holds;
  });
}

void beginBlock() {
  Active = Observed.get();
  Active->AreVectorsLegal = Active->HasTrace = false;
  Active->Facts = {};

  SelectionDAGISel *S = &Active->Selector;
  Select::hook(S);
  PatternPredicate::hook(S);
  NodePredicate::hook(S);
  OperandPredicate::hook(S);
  ComplexPattern::hook(S);

  const MachineBasicBlock &Block = *S->FuncInfo->MBB;
  const BasicBlock *IR = Block.getBasicBlock();
  Event(Tag::Block) << Block.getNumber() << (IR ? IR->getName() : "");
  enterPhase("initial");
  reportDAG();
  if (Active->Nodes.IsDetailed)
    Active->Nodes.reportSources(IR ? instructionID(IR->back()) : 0);
}

StringRef phaseOf(CombineLevel Level) {
  switch (Level) {
  case BeforeLegalizeTypes:
    return "combined";
  case AfterLegalizeTypes:
    return "type-combined";
  case AfterLegalizeVectorOps:
    return "vector-combined";
  case AfterLegalizeDAG:
    return "legal-combined";
  }
  llvm_unreachable("unknown combine level");
}

/// The matcher deals with these in C++ before it looks at its table.
bool bypassesTable(const SDNode &N) {
  switch (N.getOpcode()) {
  case ISD::ARITH_FENCE:
  case ISD::AssertAlign:
  case ISD::AssertSext:
  case ISD::AssertZext:
  case ISD::CONVERGENCECTRL_ANCHOR:
  case ISD::CONVERGENCECTRL_ENTRY:
  case ISD::CONVERGENCECTRL_LOOP:
  case ISD::FREEZE:
  case ISD::INLINEASM:
  case ISD::INLINEASM_BR:
  case ISD::JUMP_TABLE_DEBUG_INFO:
  case ISD::MEMBARRIER:
  case ISD::PATCHPOINT:
  case ISD::READ_REGISTER:
  case ISD::STACKMAP:
  case ISD::WRITE_REGISTER:
#if LLVM_VERSION_MAJOR >= 20
  case ISD::FAKE_USE:
#endif
#if LLVM_VERSION_MAJOR >= 21
  case ISD::AssertNoFPClass:
#endif
#if LLVM_VERSION_MAJOR >= 22
  case ISD::RELOC_NONE:
#endif
    return true;
  default:
    return N.isUndef();
  }
}

} // namespace

PROBE_WRAP(DAGs,
           "_ZN4llvm16SelectionDAGISelC2ERNS_13TargetMachineENS_"
           "15CodeGenOptLevelE",
           void, ConstructSelector, SelectionDAGISel *S, TargetMachine &Machine,
           CodeGenOptLevel Level) {
  realConstructSelector(S, Machine, Level);
  Selectors[S->CurDAG] = S;
}

#if LLVM_VERSION_MAJOR >= 20
#define PROBE_ALIAS_RESULTS "14BatchAAResults"
#else
#define PROBE_ALIAS_RESULTS "9AAResults"
#endif

PROBE_WRAP(
    DAGs,
    "_ZN4llvm12SelectionDAG7CombineENS_12CombineLevelEPNS_" PROBE_ALIAS_RESULTS
    "ENS_15CodeGenOptLevelE",
    void, Combine, SelectionDAG *DAG, CombineLevel Level, void *Aliases,
    CodeGenOptLevel OptLevel) {
  if (!Observed)
    return realCombine(DAG, Level, Aliases, OptLevel);
  if (Level == BeforeLegalizeTypes)
    beginBlock();
  enterPhase(phaseOf(Level));
  recordRewrites(PhaseKind::Combine,
                 [&] { realCombine(DAG, Level, Aliases, OptLevel); });
  reportDAG();
  if (Level == AfterLegalizeDAG)
    enterPhase("trace");
}

PROBE_WRAP(DAGs, "_ZN4llvm12SelectionDAG13LegalizeTypesEv", bool, LegalizeTypes,
           SelectionDAG *DAG) {
  if (!Active)
    return realLegalizeTypes(DAG);
  enterPhase(Active->AreVectorsLegal ? "vector-type-legalized"
                                     : "type-legalized");
  bool Changed = false;
  recordRewrites(PhaseKind::Types, [&] { Changed = realLegalizeTypes(DAG); });
  reportDAG();
  return Changed;
}

PROBE_WRAP(DAGs, "_ZN4llvm12SelectionDAG15LegalizeVectorsEv", bool,
           LegalizeVectors, SelectionDAG *DAG) {
  if (!Active)
    return realLegalizeVectors(DAG);
  enterPhase("vector-legalized");
  bool Changed = false;
  recordRewrites(PhaseKind::Vectors,
                 [&] { Changed = realLegalizeVectors(DAG); });
  Active->AreVectorsLegal = true;
  if (Changed)
    reportDAG();
  return Changed;
}

PROBE_WRAP(DAGs, "_ZN4llvm12SelectionDAG8LegalizeEv", void, Legalize,
           SelectionDAG *DAG) {
  if (!Active)
    return realLegalize(DAG);
  enterPhase("legalized");
  recordRewrites(PhaseKind::Operations, [&] { realLegalize(DAG); });
  reportDAG();
}

#define PROBE_MATCH_TABLE                                                      \
  "_ZN4llvm16SelectionDAGISel16SelectCodeCommonEPNS_6SDNodeEPKhj"

/// Subtarget predicates read a function's attributes, so those go with it.
static void reportMatcherTable(ArrayRef<uint8_t> Table) {
  static const uint8_t *Summed;
  static uint32_t Sum;
  if (std::exchange(Summed, Table.data()) != Table.data())
    Sum = crc32(Table);
  const Function &F = Active->Selector.MF->getFunction();
  Event(Tag::MatcherTable)
      << Table.size() << Sum
      << crc32(arrayRefFromStringRef(
             F.getAttributes().getFnAttrs().getAsString()));
}

template <class Callable>
static void watchMatch(SDNode *N, ArrayRef<uint8_t> Table, Callable Match) {
  if (!Active || bypassesTable(*N))
    return Match();
  Event{Tag::Table};
  if (!wantsReasons())
    return Match();
  if (!std::exchange(Active->HasUsedTable, true))
    reportMatcherTable(Table);
  beginMatch(Active->Selector, N, Table);
  Match();
  endMatch(/*HasSelected=*/true);
}

#if LLVM_VERSION_MAJOR >= 23
PROBE_WRAP(Trace, PROBE_MATCH_TABLE "S4_", void, MatchTable,
           SelectionDAGISel *S, SDNode *N, const uint8_t *Table, unsigned Size,
           const uint8_t *OperandLists) {
  watchMatch(N, {Table, Size},
             [&] { realMatchTable(S, N, Table, Size, OperandLists); });
}
#else
PROBE_WRAP(Trace, PROBE_MATCH_TABLE, void, MatchTable, SelectionDAGISel *S,
           SDNode *N, const uint8_t *Table, unsigned Size) {
  watchMatch(N, {Table, Size}, [&] { realMatchTable(S, N, Table, Size); });
}
#endif

PROBE_WRAP(DAGs,
           "_ZN4llvm18ScheduleDAGSDNodes3RunEPNS_12SelectionDAGEPNS_"
           "17MachineBasicBlockE",
           void, Schedule, void *Scheduler, SelectionDAG *DAG,
           MachineBasicBlock *Block) {
  if (!Active)
    return realSchedule(Scheduler, DAG, Block);
  enterPhase("selected");
  Active->Nodes.reportDAG();
  Active = nullptr;
  enterPhase("");
  realSchedule(Scheduler, DAG, Block);
}

bool askSubtargetPredicate(SelectionDAGISel &Selector, unsigned Number) {
  return PatternPredicate::callOriginal(&Selector, Number);
}

bool askNodePredicate(SelectionDAGISel &Selector, SDValue Value,
                      unsigned Number) {
  return NodePredicate::callOriginal(&Selector, asChecked(Value), Number);
}

void beginSelection(const Function &F, SelectionDAG &DAG) {
  endSelection();
  if (Observer *O = job().SchedulesOnly ? nullptr : observerOf(F))
    Observed = std::make_unique<Watched>(*Selectors[&DAG], bool(O->Details));
}

void endSelection() {
  Active = nullptr;
  Observed.reset();
}

void reportInterruptedSelection() {
  Watched *Interrupted = std::exchange(Active, nullptr);
  if (!Interrupted)
    return;
  endMatch(/*HasSelected=*/false);
  Interrupted->Nodes.reportAddresses();
  if (Interrupted->IsSelecting)
    Interrupted->Nodes.reportEdit();
}

} // namespace probe
