// Reports each attempt of a scheduler at a region: its graph, its picks, and
// the order that it left.
#include "Schedules.h"
#include "Hooks.h"
#include "Job.h"
#include "MachineInstrs.h"
#include "Observer.h"
#include "Report.h"
#include "Versions.h"

#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/IR/BasicBlock.h"
#include <optional>
#include <set>

using namespace llvm;

namespace probe {

// LLVM may be built without RTTI, so a class is known by a method that its
// subclasses inherit. These are null where LLVM lacks them.
[[gnu::weak]] void
finishBlockOfDAGMI() __asm__("_ZN4llvm13ScheduleDAGMI11finishBlockEv");
[[gnu::weak]] void
registerRootsBeforeRA() __asm__("_ZN4llvm16GenericScheduler13registerRootsEv");
[[gnu::weak]] void registerRootsAfterRA() __asm__(
    "_ZN4llvm20PostGenericScheduler13registerRootsEv");

// AMDGPU's scheduler, whose headers are not installed.
struct GCNStageOwner { // is returned as a unique_ptr is
  const uintptr_t *const *Stage;
  ~GCNStageOwner() {}
};
[[gnu::weak]] extern const void *const
    GCNSchedulerVTable[] __asm__("_ZTVN4llvm20GCNScheduleDAGMILiveE");
[[gnu::weak]] unsigned currentGCNStage(MachineSchedStrategy *) __asm__(
    "_ZN4llvm16GCNSchedStrategy15getCurrentStageEv");
[[gnu::weak]] GCNStageOwner createGCNStage(ScheduleDAGMI *, unsigned) __asm__(
    "_ZN4llvm20GCNScheduleDAGMILive16createSchedStageENS_15GCNSchedStageIDE");

namespace {

using SchedCandidate = GenericSchedulerBase::SchedCandidate;

struct OpenDAGMI : ScheduleDAGMI {
  using ScheduleDAGMI::SchedImpl;
};

template <class Strategy> struct OpenStrategy : Strategy {
  using Strategy::Bot;
  using Strategy::BotCand;
  using Strategy::Top;
  using Strategy::TopCand;
  using Strategy::tryCandidate;
};
using PreRAStrategy = OpenStrategy<GenericScheduler>;
using PostRAStrategy = OpenStrategy<PostGenericScheduler>;

const void *const *vtableOf(const void *Object) {
  return *static_cast<const void *const *const *>(Object);
}

/// Whether a virtual method of Object is that function.
template <class Method>
bool inheritsMethod(const void *Object, Method Pointer, void (*Function)()) {
  uintptr_t Offset; // as in Virtual::slot
  memcpy(&Offset, &Pointer, sizeof Offset);
  return vtableOf(Object)[Offset / sizeof(void *)] ==
         reinterpret_cast<const void *>(Function);
}

struct SchedPick {
  unsigned Unit;
  bool IsTop;
  StringRef Reason = "";
  unsigned RivalPlusOne = 0, Ready = 0, CyclePlusOne = 0;
  SmallVector<unsigned, 4> Pressure = {};
};

struct SchedAttempt {
  ScheduleDAGInstrs *DAG;
  ScheduleDAGMI *Machine = nullptr; // null for the list scheduler
  enum { Other, PreRA, PostRA } Strategy = Other;

  std::vector<SchedPick> Picks = {};
  std::vector<unsigned> PressureSets = {};
  std::optional<std::vector<unsigned>> Picked = {}; // the order after all picks

  /// For each unit, the one against which it got its reason, plus one.
  std::vector<unsigned> Rivals = {};
  /// The better of the last two candidates that were compared.
  const SUnit *Winner = nullptr;
  GenericSchedulerBase::CandReason Reason = GenericSchedulerBase::NoCand;
};

/// Empty outside the regions of the functions that are tracked.
std::optional<SchedAttempt> Scheduling;

StringRef nameOfReason(const GenericSchedulerBase &Strategy,
                       GenericSchedulerBase::CandReason Reason) {
#define PROBE_REASON(Name)                                                     \
  if (firstThatCompiles(Strategy, PROBE_CHOICE(Reason == It.Name),             \
                        [](auto &) { return false; }))                         \
  return #Name
  PROBE_REASON(NodeOrder);
  PROBE_REASON(FirstValid);
  PROBE_REASON(Only1);
  PROBE_REASON(PhysReg);
  PROBE_REASON(RegExcess);
  PROBE_REASON(RegCritical);
  PROBE_REASON(Stall);
  PROBE_REASON(Cluster);
  PROBE_REASON(Weak);
  PROBE_REASON(RegMax);
  PROBE_REASON(ResourceReduce);
  PROBE_REASON(ResourceDemand);
  PROBE_REASON(BotHeightReduce);
  PROBE_REASON(BotPathReduce);
  PROBE_REASON(TopDepthReduce);
  PROBE_REASON(TopPathReduce);
#undef PROBE_REASON
  return "";
}

template <class Comparison>
bool compareCandidates(SchedCandidate &Best, SchedCandidate &Next,
                       Comparison Compare) {
  auto Before = Best.Reason;
  bool Result = Compare();
  if (!Scheduling)
    return Result;
  bool Wins = Next.Reason != GenericSchedulerBase::NoCand;
  const SchedCandidate &Winner = Wins ? Next : Best,
                       &Loser = Wins ? Best : Next;
  if (Winner.SU && (Wins || Best.Reason != Before))
    Scheduling->Rivals[Winner.SU->NodeNum] =
        Loser.SU ? Loser.SU->NodeNum + 1 : 0;
  Scheduling->Winner = Winner.SU;
  Scheduling->Reason = Winner.Reason;
  return Result;
}

template <class Strategy>
void explainPick(Strategy &S, const SUnit *Unit, SchedPick &Pick) {
  SchedBoundary &Zone = Pick.IsTop ? S.Top : S.Bot;
  const SchedCandidate &Best = Pick.IsTop ? S.TopCand : S.BotCand;
  Pick.Ready = Zone.Available.size() + 1; // The unit has just left the queue.
  Pick.CyclePlusOne = Zone.getCurrCycle() + 1;
  if (Scheduling->Winner == Unit)
    Pick.Reason = nameOfReason(S, Scheduling->Reason);
  else if (!Scheduling->Winner && Pick.Ready == 1)
    Pick.Reason = "Only1";
  else if (Best.SU == Unit) // The target compared in a method of its own.
    Pick.Reason = nameOfReason(S, Best.Reason);
  if (Scheduling->Winner == Unit)
    Pick.RivalPlusOne = Scheduling->Rivals[Unit->NodeNum];
}

/// Returns the widest pressure set of each register class in the region.
std::vector<unsigned> pressureSetsOf(const ScheduleDAGInstrs &DAG) {
  std::set<unsigned> Sets;
  for (const SUnit &Unit : DAG.SUnits)
    for (const MachineOperand &Operand : Unit.getInstr()->operands()) {
      if (!Operand.isReg() || !Operand.getReg().isVirtual())
        continue;
      int Widest = -1;
      for (auto Set = DAG.TRI->getRegClassPressureSets(
               DAG.MRI.getRegClass(Operand.getReg()));
           *Set != -1; ++Set)
        Widest = *Set;
      if (Widest >= 0)
        Sets.insert(Widest);
    }
  return {Sets.begin(), Sets.end()};
}

void notePressure(SchedPick &Pick) {
  auto *Live = static_cast<ScheduleDAGMILive *>(Scheduling->Machine);
  if (!Scheduling->Machine->hasVRegLiveness() || !Live->isTrackingPressure())
    return;
  if (Scheduling->Picks.empty())
    Scheduling->PressureSets = pressureSetsOf(*Live);
  const RegPressureTracker &Tracker =
      Pick.IsTop ? Live->getTopRPTracker() : Live->getBotRPTracker();
  for (unsigned Set : Scheduling->PressureSets)
    Pick.Pressure.push_back(Tracker.getRegSetPressureAtPos()[Set]);
}

/// Returns the numbers of the units, in the order that the block has them now.
std::vector<unsigned> orderInBlock(ScheduleDAGInstrs &DAG) {
  std::vector<unsigned> Order;
  auto BlockEnd = DAG.SUnits.front().getInstr()->getParent()->end();
  for (auto I = DAG.begin(); I != DAG.end() && I != BlockEnd; ++I)
    if (const SUnit *Unit = DAG.getSUnit(&*I))
      Order.push_back(Unit->NodeNum);
  return Order;
}

/// Returns the first virtual methods of AMDGPU's current stage. Their symbols
/// name its class.
ArrayRef<uintptr_t> methodsOfStage(ScheduleDAGMI *DAG) {
  if (!DAG || !GCNSchedulerVTable || !currentGCNStage || !createGCNStage ||
      vtableOf(DAG) != GCNSchedulerVTable + 2)
    return {};
  static DenseMap<unsigned, const uintptr_t *> VTables;
  unsigned ID = currentGCNStage(static_cast<OpenDAGMI *>(DAG)->SchedImpl.get());
  if (!VTables.count(ID))
    VTables[ID] = *createGCNStage(DAG, ID).Stage;
  return {VTables[ID], 6};
}

/// In the order of report/schedules.go.
enum class SchedEdgeKind {
  Data,
  Anti,
  Output,
  Barrier,
  Memory,
  Artificial,
  Cluster,
  Weak
};

SchedEdgeKind kindOfEdge(const SDep &Edge) {
  return Edge.getKind() == SDep::Data     ? SchedEdgeKind::Data
         : Edge.getKind() == SDep::Anti   ? SchedEdgeKind::Anti
         : Edge.getKind() == SDep::Output ? SchedEdgeKind::Output
         : Edge.isCluster()               ? SchedEdgeKind::Cluster
         : Edge.isWeak()                  ? SchedEdgeKind::Weak
         : Edge.isArtificial()            ? SchedEdgeKind::Artificial
         : Edge.isBarrier()               ? SchedEdgeKind::Barrier
                                          : SchedEdgeKind::Memory;
}

/// LLVM has an edge for each part of a register. Of those between two units,
/// this writes the slowest of each kind.
void writeEdgesTo(Event &E, const SUnit &Unit, const TargetRegisterInfo *TRI,
                  DenseMap<unsigned, std::string> &Registers) {
  SmallVector<const SDep *, 16> Edges;
  SmallDenseMap<std::pair<unsigned, unsigned>, unsigned, 16> Places;
  for (const SDep &Edge : Unit.Preds) {
    if (Edge.getSUnit()->isBoundaryNode())
      continue;
    auto [Place, IsNew] = Places.try_emplace(
        {Edge.getSUnit()->NodeNum, unsigned(kindOfEdge(Edge))}, Edges.size());
    if (IsNew)
      Edges.push_back(&Edge);
    else if (Edge.getLatency() > Edges[Place->second]->getLatency())
      Edges[Place->second] = &Edge;
  }
  E << Edges.size();
  for (const SDep *Edge : Edges) {
    unsigned Number =
        Edge->getKind() == SDep::Order ? 0 : unsigned(Edge->getReg());
    std::string &Name = Registers[Number];
    if (Number && Name.empty())
      raw_string_ostream(Name) << printReg(Number, TRI);
    E << Edge->getSUnit()->NodeNum << unsigned(kindOfEdge(*Edge))
      << Edge->getLatency() << Name;
  }
}

void reportAttempt(SchedAttempt &A) {
  ScheduleDAGInstrs &DAG = *A.DAG;
  std::vector<unsigned> Order;
  if (A.Machine)
    Order = orderInBlock(DAG);
  else // It moves the instructions only after it has left the region.
    for (const SchedPick &Pick : A.Picks)
      Order.push_back(Pick.Unit);
  const MachineBasicBlock &Block = *DAG.SUnits.front().getInstr()->getParent();
  ArrayRef<uintptr_t> Methods = methodsOfStage(A.Machine);

  Event E(Tag::Schedule);
  E << (Block.getBasicBlock() ? Block.getBasicBlock()->getName() : "")
    << Block.getNumber() << (A.Picked && *A.Picked != Order) << Methods.size();
  for (uintptr_t Address : Methods)
    E << Address;
  DenseMap<unsigned, std::string> Registers;
  E << DAG.SUnits.size();
  for (const SUnit &Unit : DAG.SUnits) {
    unsigned ToExit = 0;
    for (const SDep &Edge : Unit.Succs)
      if (Edge.getSUnit() == &DAG.ExitSU)
        ToExit = std::max(ToExit, Edge.getLatency());
    E << machineID(Unit.getInstr()) << Unit.Latency << ToExit;
    writeEdgesTo(E, Unit, DAG.TRI, Registers);
  }
  E << Order.size();
  for (unsigned Unit : Order)
    E << Unit;
  E << A.PressureSets.size();
  for (unsigned Set : A.PressureSets)
    E << StringRef(DAG.TRI->getRegPressureSetName(Set));
  E << A.Picks.size();
  for (const SchedPick &Pick : A.Picks) {
    E << Pick.Unit << Pick.IsTop << Pick.Reason << Pick.RivalPlusOne
      << Pick.Ready << Pick.CyclePlusOne << Pick.Pressure.size();
    for (unsigned Count : Pick.Pressure)
      E << Count;
  }
}

} // namespace

bool isScheduler(StringRef Pass) {
  return Pass == "machine-scheduler" || Pass == "postmisched" ||
         Pass == "post-RA-sched";
}

void reportInstructionOrder(const MachineFunction &MF) {
  std::vector<unsigned> IDs;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.instrs())
      IDs.push_back(machineID(&MI));
  Event E(Tag::InstructionOrder);
  E << IDs.size();
  for (unsigned ID : IDs)
    E << ID;
}

PROBE_VIRTUAL(Schedules, PreRAStrategy, tryCandidate, bool, TryBeforeRA,
              const GenericScheduler *Strategy, SchedCandidate &Best,
              SchedCandidate &Next, SchedBoundary *Zone) {
  return compareCandidates(Best, Next, [&] {
    return TryBeforeRA::callOriginal(Strategy, Best, Next, Zone);
  });
}

PROBE_VIRTUAL(Schedules, PostRAStrategy, tryCandidate, bool, TryAfterRA,
              PostGenericScheduler *Strategy, SchedCandidate &Best,
              SchedCandidate &Next) {
  return compareCandidates(Best, Next, [&] {
    return TryAfterRA::callOriginal(Strategy, Best, Next);
  });
}

PROBE_VIRTUAL(Schedules, MachineSchedStrategy, pickNode, SUnit *, PickUnit,
              MachineSchedStrategy *Strategy, bool &IsTop) {
  if (!Scheduling || !Scheduling->Machine)
    return PickUnit::callOriginal(Strategy, IsTop);
  Scheduling->Winner = nullptr;
  SUnit *Unit = PickUnit::callOriginal(Strategy, IsTop);
  if (!Unit) {
    Scheduling->Picked = orderInBlock(*Scheduling->DAG);
    return nullptr;
  }
  SchedPick Pick = {Unit->NodeNum, IsTop};
  if (Scheduling->Strategy == SchedAttempt::PreRA)
    explainPick(*static_cast<PreRAStrategy *>(Strategy), Unit, Pick);
  else if (Scheduling->Strategy == SchedAttempt::PostRA)
    explainPick(*static_cast<PostRAStrategy *>(Strategy), Unit, Pick);
  notePressure(Pick);
  Scheduling->Picks.push_back(std::move(Pick));
  return Unit;
}

PROBE_WRAP(Schedules,
           "_ZN4llvm17ScheduleDAGInstrs15buildSchedGraphEPNS_9AAResultsEPNS_"
           "18RegPressureTrackerEPNS_13PressureDiffsEPNS_13LiveIntervalsEb",
           void, BuildSchedGraph, ScheduleDAGInstrs *DAG, AAResults *Aliases,
           RegPressureTracker *Tracker, PressureDiffs *Diffs,
           LiveIntervals *Intervals, bool TracksLanes) {
  realBuildSchedGraph(DAG, Aliases, Tracker, Diffs, Intervals, TracksLanes);
  Scheduling.reset();
  bool IsWanted = job().SchedulesOnly ? !!observerOf(DAG->MF.getFunction())
                                      : !!trackerOf(DAG->MF);
  if (!IsWanted || !job().PressureAfter.empty() || DAG->SUnits.empty())
    return;
  Scheduling = SchedAttempt{DAG};
  if (!inheritsMethod(DAG, &ScheduleDAGInstrs::finishBlock, finishBlockOfDAGMI))
    return;
  Scheduling->Machine = static_cast<ScheduleDAGMI *>(DAG);
  Scheduling->Rivals.resize(DAG->SUnits.size());
  MachineSchedStrategy *Strategy =
      static_cast<OpenDAGMI *>(DAG)->SchedImpl.get();
  if (!Strategy)
    return;
  PickUnit::hook(Strategy);
  auto RegisterRoots = &MachineSchedStrategy::registerRoots;
  if (inheritsMethod(Strategy, RegisterRoots, registerRootsBeforeRA)) {
    Scheduling->Strategy = SchedAttempt::PreRA;
    TryBeforeRA::hook(static_cast<GenericScheduler *>(Strategy));
  } else if (inheritsMethod(Strategy, RegisterRoots, registerRootsAfterRA)) {
    Scheduling->Strategy = SchedAttempt::PostRA;
    TryAfterRA::hook(static_cast<PostGenericScheduler *>(Strategy));
  }
}

// The list scheduler of post-RA-sched tells its queue of each pick.
PROBE_WRAP(Schedules,
           "_ZN4llvm20LatencyPriorityQueue13scheduledNodeEPNS_5SUnitE", void,
           PickFromList, void *Queue, SUnit *Unit) {
  realPickFromList(Queue, Unit);
  if (Scheduling && !Scheduling->Machine && Unit->isInstr())
    Scheduling->Picks.push_back(
        {Unit->NodeNum, true, "LatencyPriority", 0, 0, Unit->getDepth() + 1});
}

PROBE_WRAP(Schedules, "_ZN4llvm17ScheduleDAGInstrs10exitRegionEv", void,
           ExitRegion, ScheduleDAGInstrs *DAG) {
  // Packetizers and the pipeliner build graphs too, and pick nothing.
  if (Scheduling && Scheduling->DAG == DAG && !DAG->SUnits.empty() &&
      (Scheduling->Machine || !Scheduling->Picks.empty()))
    reportAttempt(*Scheduling);
  Scheduling.reset();
  realExitRegion(DAG);
}

} // namespace probe
