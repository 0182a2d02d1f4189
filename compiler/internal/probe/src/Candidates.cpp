#include "Candidates.h"
#include "MatcherTable.h"

using namespace llvm;

#if PROBE_READS_MATCHER_TABLE

#include "Attempt.h"
#include "Nodes.h"
#include "Refusals.h"
#include "Report.h"
#include "Selection.h"
#include "Uses.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include <map>

namespace probe {
namespace {

/// How far the match of one pattern has come.
struct MatchPlace {
  TableReader Table;
  SmallVector<SDValue, 6> Path; // from the root to the current node
  SmallVector<uint16_t, 4> Instructions = {};
};

/// A check that was false. It has no Offset if there was none.
struct FalseCheck {
  unsigned Offset = 0;
  CheckKind Kind = OfSubtarget;
  unsigned Number = 0, NodeID = 0;
};

Event &operator<<(Event &E, const FalseCheck &Check) {
  E << Check.Offset;
  if (Check.Offset)
    E << Check.Kind << Check.Number << Check.NodeID;
  return E;
}

struct TriedPattern {
  unsigned Offset;
  SmallVector<uint16_t, 4> Instructions;
  FalseCheck Failed, Also;
  std::string Needs;
};

/// Whether no chained node of a pattern leads, through a node outside it, to
/// another of them. Merging such nodes would make a cycle.
bool mergeIsAcyclic(ArrayRef<const SDNode *> Chained) {
  SmallPtrSet<const SDNode *, 16> Seen(Chained.begin(), Chained.end());
  SmallVector<const SDNode *, 8> Outside;
  SmallVector<SDValue, 8> Chains;
  for (const SDNode *N : Chained)
    Chains.push_back(N->getOperand(0));
  while (!Chains.empty()) {
    SDValue Chain = Chains.pop_back_val();
    if (Chain.getValueType() != MVT::Other ||
        Chain.getOpcode() == ISD::EntryToken ||
        !Seen.insert(Chain.getNode()).second)
      continue;
    if (Chain.getOpcode() == ISD::TokenFactor)
      append_range(Chains, Chain->op_values());
    else
      Outside.push_back(Chain.getNode());
  }
  constexpr unsigned MatchersLimit = 8192;
  Seen.clear();
  return none_of(Chained, [&](const SDNode *N) {
    return SDNode::hasPredecessorHelper(N, Seen, Outside, MatchersLimit, true);
  });
}

class Replay : SelectionDAG::DAGUpdateListener {
public:
  Replay(SelectionDAGISel &Selector, SDNode *Root, ArrayRef<uint8_t> Table)
      : DAGUpdateListener(*Selector.CurDAG), Selector(Selector), Root(Root),
        RootID(idOf(Root)), Now{TableReader(Table), {SDValue(Root, 0)}} {
    advance();
  }

  unsigned expect(CheckKind Kind, unsigned Number, const SDNode *N);
  void answer(bool Holds, function_ref<bool()> AskAgain);
  void report(bool HasSelected);

  SmallVector<SDValue, 16> Records;

private:
  enum { Running, Waiting, Matched, Exhausted, Lost } State = Running;

  /// Where to go on if a branch of a scope fails.
  struct Alternative {
    MatchPlace Place;
    size_t RecordCount;
  };

  static unsigned idOf(const SDNode *N) {
    return NodeTracker::current()->id(N);
  }

  void advance();
  void enterBranch();
  void backtrack();
  void wait(CheckKind Kind, unsigned Number, SDValue Value, unsigned Offset);
  void ruleOut(FalseCheck Check, std::string Needs = "");
  void listLosers(MatchPlace Place, TriedPattern Loser);
  void win(unsigned Offset);
  bool agreesWithLLVM() const;

  bool follow(const TableEntry &Entry, MatchPlace &Place);
  bool fits(const TableEntry &Entry, SDValue Value) const;
  bool isType(EVT Type, int64_t Wanted) const;
  bool isFoldable() const;
  const SDNode *obstacleToMerging(ArrayRef<uint8_t> Chained) const;
  const Refusal *refusalBy(unsigned Predicate, SDValue Value);

  void NodeDeleted(SDNode *N, SDNode *Equal) override;

  SelectionDAGISel &Selector;
  SDNode *Root;
  const unsigned RootID;
  MatchPlace Now;
  SmallVector<Alternative, 8> Alternatives;
  std::vector<TriedPattern> Tried;

  FalseCheck Awaited; // should it turn out false
  SDValue AwaitedValue;
  bool AwaitedHasOperands = false;

  /// By node and predicate. It is empty where the predicate holds.
  std::map<std::pair<SDNode *, unsigned>, std::optional<Refusal>> Refusals;

  /// A use of the root, which shows what took the root's place, and the opcode
  /// that it showed if its user was deleted.
  SDUse *Witness = nullptr;
  std::optional<unsigned> WitnessedOpcode;
  bool IsRootDeleted = false;
};

bool Replay::isType(EVT Type, int64_t Wanted) const {
  if (Wanted == MVT::iPTR)
    return Type == Selector.TLI->getPointerTy(DAG.getDataLayout());
  return Type == MVT::SimpleValueType(Wanted);
}

bool Replay::fits(const TableEntry &Entry, SDValue Value) const {
  switch (Entry.Does) {
  case TableEntry::CheckSame: // A loser lacks its complex patterns' records.
    return size_t(Entry.Value) >= Records.size() ||
           Records[Entry.Value] == Value;
  case TableEntry::CheckOpcode:
    return Value.getOpcode() == Entry.Value;
  case TableEntry::CheckType:
    if (Entry.Result == TableEntry::None)
      return isType(Value.getValueType(), Entry.Value);
    return Entry.Result < Value->getNumValues() &&
           isType(Value->getValueType(Entry.Result), Entry.Value);
  case TableEntry::CheckInteger: {
    auto *Constant = dyn_cast<ConstantSDNode>(Value);
    return Constant && Constant->getAPIntValue().trySExtValue() == Entry.Value;
  }
  case TableEntry::CheckCondCode: {
    auto *Condition = dyn_cast<CondCodeSDNode>(Value);
    return Condition && Condition->get() == Entry.Value;
  }
  case TableEntry::CheckValueType: {
    auto *Type = dyn_cast<VTSDNode>(Value);
    return Type && isType(Type->getVT(), Entry.Value);
  }
  case TableEntry::CheckAndImm:
  case TableEntry::CheckOrImm: {
    bool IsAnd = Entry.Does == TableEntry::CheckAndImm;
    if (Value.getOpcode() != (IsAnd ? ISD::AND : ISD::OR))
      return false;
    SDValue Masked = Value.getOperand(0);
    auto *Mask = dyn_cast<ConstantSDNode>(Value.getOperand(1));
    return Mask && (IsAnd ? Selector.CheckAndMask(Masked, Mask, Entry.Value)
                          : Selector.CheckOrMask(Masked, Mask, Entry.Value));
  }
  case TableEntry::CheckAllOnes:
    return ISD::isConstantSplatVectorAllOnes(Value.getNode());
  case TableEntry::CheckAllZeros:
    return ISD::isConstantSplatVectorAllZeros(Value.getNode());
  default:
    return true;
  }
}

/// Carries out an entry that depends only on the shape of the DAG, and passes
/// over any other. Returns false if the pattern is for another shape.
bool Replay::follow(const TableEntry &Entry, MatchPlace &Place) {
  if (Entry.Does == TableEntry::MoveParent ||
      Entry.Does == TableEntry::MoveSibling) {
    if (Place.Path.size() == 1)
      return false;
    Place.Path.pop_back();
  }
  SDValue Value = Place.Path.back();
  if (Entry.Child != TableEntry::None) {
    if (Entry.Child >= Value.getNumOperands())
      return false;
    Value = Value.getOperand(Entry.Child);
  }
  switch (Entry.Does) {
  case TableEntry::Record:
    Records.push_back(Value);
    return true;
  case TableEntry::MoveChild:
  case TableEntry::MoveSibling:
    Place.Path.push_back(Value);
    return true;
  case TableEntry::EmitNode:
  case TableEntry::MorphNode:
    Place.Instructions.push_back(Entry.Value);
    return Entry.Value < Selector.TII->getNumOpcodes();
  case TableEntry::SwitchOpcode:
  case TableEntry::SwitchType:
    while (true) {
      TableBranch Branch = Place.Table.branch(Entry.Does);
      if (!Branch.End)
        return false;
      if (Entry.Does == TableEntry::SwitchOpcode
              ? Value.getOpcode() == Branch.Case
              : isType(Value.getValueType(), Branch.Case))
        return true;
      Place.Table.Offset = Branch.End;
    }
  default:
    return fits(Entry, Value);
  }
}

bool Replay::isFoldable() const {
  ArrayRef<SDValue> Path = Now.Path;
  if (Path.size() < 2)
    return false;
  for (SDValue Between : Path.drop_front().drop_back()) {
    unsigned Uses = 0;
    forEachUse(*Between.getNode(),
               [&](SDUse &Use) { Uses += Use.getValueType() != MVT::Other; });
    if (Uses > 1)
      return false;
  }
  SDNode *User = Path.drop_back().back().getNode();
  return Selector.IsProfitableToFold(Path.back(), User, Root) &&
         SelectionDAGISel::IsLegalToFold(Path.back(), User, Root,
                                         Selector.OptLevel,
                                         /*IgnoreChains=*/true);
}

/// Returns null if the recorded nodes can become one.
const SDNode *Replay::obstacleToMerging(ArrayRef<uint8_t> Chained) const {
  SmallVector<const SDNode *, 4> Nodes;
  for (unsigned Index : Chained) {
    if (Index >= Records.size())
      return Root;
    Nodes.push_back(Records[Index].getNode());
    if (Nodes.back() != Root && !Records[Index].hasOneUse())
      return Nodes.back();
  }
  return Nodes.size() < 2 || mergeIsAcyclic(Nodes) ? nullptr : Root;
}

/// Returns null if the predicate holds.
const Refusal *Replay::refusalBy(unsigned Predicate, SDValue Value) {
  auto [Known, IsNew] = Refusals.try_emplace({Value.getNode(), Predicate});
  auto Ask = [&] { return askNodePredicate(Selector, Value, Predicate); };
  bool Holds = true;
  if (IsNew && attempt([&] { Holds = Ask(); }) && !Holds)
    Known->second = explainRefusal(DAG, Value, Ask);
  return Known->second ? &*Known->second : nullptr;
}

/// Runs until LLVM's answer is needed, or to the end.
void Replay::advance() {
  while (State == Running) {
    unsigned Offset = Now.Table.Offset;
    TableEntry Entry = Now.Table.entry();
    SDValue Value = Now.Path.back();
    switch (Entry.Does) {
    case TableEntry::Unreadable:
      State = Lost;
      break;
    case TableEntry::Scope:
      enterBranch();
      break;
    case TableEntry::CheckSubtarget:
      wait(OfSubtarget, Entry.Value, SDValue(), Offset);
      break;
    case TableEntry::CheckNode:
    case TableEntry::CheckNodeWithOperands:
      AwaitedHasOperands = Entry.Does == TableEntry::CheckNodeWithOperands;
      wait(OfNode, Entry.Value, Value, Offset);
      break;
    case TableEntry::CheckComplexPattern:
      if (Entry.Records.empty() || Entry.Records[0] >= Records.size())
        State = Lost;
      else
        wait(OfComplexPattern, Entry.Value, Records[Entry.Records[0]], Offset);
      break;
    case TableEntry::CheckFoldable:
      if (!isFoldable())
        ruleOut({Offset, OfFolding, 0, idOf(Value.getNode())});
      break;
    case TableEntry::MergeChains:
      if (const SDNode *Obstacle = obstacleToMerging(Entry.Records))
        ruleOut({Offset, OfChains, 0, idOf(Obstacle)});
      break;
    default:
      if (!follow(Entry, Now))
        backtrack();
      else if (Entry.Does == TableEntry::MorphNode ||
               Entry.Does == TableEntry::CompleteMatch)
        win(Offset);
    }
  }
}

/// Starts the scope's next branch, or that of a scope around it.
void Replay::enterBranch() {
  TableBranch Branch = Now.Table.branch(TableEntry::Scope);
  if (!Branch.End)
    return backtrack();
  Alternatives.push_back({Now, Records.size()});
  Alternatives.back().Place.Table.Offset = Branch.End;
}

void Replay::backtrack() {
  for (; !Alternatives.empty(); Alternatives.pop_back()) {
    Alternative &Next = Alternatives.back();
    if (TableBranch Branch = Next.Place.Table.branch(TableEntry::Scope);
        Branch.End) {
      Now = Next.Place;
      Records.resize(Next.RecordCount);
      Next.Place.Table.Offset = Branch.End;
      return;
    }
  }
  State = Exhausted;
}

void Replay::wait(CheckKind Kind, unsigned Number, SDValue Value,
                  unsigned Offset) {
  Awaited = {Offset, Kind, Number, Value ? idOf(Value.getNode()) : 0};
  AwaitedValue = Value;
  State = Waiting;
}

unsigned Replay::expect(CheckKind Kind, unsigned Number, const SDNode *N) {
  if (State == Waiting && Awaited.Kind == Kind && Awaited.Number == Number &&
      AwaitedValue.getNode() == N)
    return Awaited.Offset;
  State = Lost;
  return 0;
}

void Replay::answer(bool Holds, function_ref<bool()> AskAgain) {
  if (State != Waiting)
    return;
  State = Running;
  if (!Holds) {
    Refusal Why;
    if (Awaited.Kind == OfNode && AwaitedHasOperands)
      Why = explainRefusal(DAG, AwaitedValue, AskAgain);
    else if (Awaited.Kind == OfNode)
      if (const Refusal *Known = refusalBy(Awaited.Number, AwaitedValue))
        Why = *Known;
    if (Why.IsForOtherAccesses)
      backtrack();
    else
      ruleOut(Awaited, Why.Needs);
  }
  advance();
}

void Replay::ruleOut(FalseCheck Check, std::string Needs) {
  listLosers(Now, {0, {}, Check, {}, std::move(Needs)});
  backtrack();
}

/// Lists the patterns behind a false check that otherwise fit the node.
void Replay::listLosers(MatchPlace Place, TriedPattern Loser) {
  while (true) {
    unsigned Offset = Place.Table.Offset;
    TableEntry Entry = Place.Table.entry();
    if (Entry.Does == TableEntry::Unreadable || !follow(Entry, Place))
      return;
    switch (Entry.Does) {
    case TableEntry::Scope:
      while (unsigned End = Place.Table.branch(TableEntry::Scope).End) {
        size_t RecordCount = Records.size();
        listLosers(Place, Loser);
        Records.resize(RecordCount);
        Place.Table.Offset = End;
      }
      return;
    case TableEntry::CheckSubtarget:
      attempt([&] {
        if (!Loser.Also.Offset && !askSubtargetPredicate(Selector, Entry.Value))
          Loser.Also = {Offset, OfSubtarget, unsigned(Entry.Value)};
      });
      break;
    case TableEntry::CheckNode:
      // Other predicates may rely on the one that was false. Those of an
      // access read only its memory operand.
      if (isa<MemSDNode>(Place.Path.back()))
        if (const Refusal *Why = refusalBy(Entry.Value, Place.Path.back());
            Why && Why->IsForOtherAccesses)
          return;
      break;
    case TableEntry::MorphNode:
    case TableEntry::CompleteMatch:
      Loser.Offset = Offset;
      Loser.Instructions = Place.Instructions;
      Tried.push_back(std::move(Loser));
      return;
    default:
      break;
    }
  }
}

void Replay::win(unsigned Offset) {
  State = Matched;
  Tried.push_back({Offset, Now.Instructions});
  forEachUse(*Root, [&](SDUse &Use) {
    if (!Witness || Use.getResNo() < Witness->getResNo())
      Witness = &Use;
  });
}

/// A complex pattern may change the DAG, and selection merges equal nodes.
void Replay::NodeDeleted(SDNode *N, SDNode *Equal) {
  if (State == Matched) {
    IsRootDeleted |= N == Root;
    if (Witness && Witness->getUser() == N)
      WitnessedOpcode = std::exchange(Witness, nullptr)->getNode()->getOpcode();
    return;
  }
  Refusals.clear();
  if (!Equal || Equal->isMachineOpcode())
    return;
  if (Root == N)
    Root = Equal;
  for (Alternative &Later : Alternatives)
    for (SDValue &Value : Later.Place.Path)
      if (Value.getNode() == N)
        Value.setNode(Equal);
}

bool Replay::agreesWithLLVM() const {
  std::optional<unsigned> Chosen = WitnessedOpcode;
  if (!IsRootDeleted)
    Chosen = Root->getOpcode();
  else if (Witness)
    Chosen = Witness->getNode()->getOpcode();
  // A machine node's opcode is the complement of its instruction's.
  ArrayRef<uint16_t> Made = Tried.back().Instructions;
  return Made.empty() ? IsRootDeleted : Chosen && is_contained(Made, ~*Chosen);
}

void Replay::report(bool HasSelected) {
  // LLVM keeps some nodes, such as a TokenFactor, without a look at the table.
  if (HasSelected && !IsRootDeleted && !Root->isMachineOpcode() &&
      Root->getOpcode() != ISD::DELETED_NODE)
    return;
  bool IsKnown =
      HasSelected ? State == Matched && agreesWithLLVM() : State == Exhausted;
  if (!IsKnown)
    Tried.clear();
  Event E(Tag::Match);
  E << RootID << !IsKnown << Tried.size();
  for (const TriedPattern &Pattern : Tried) {
    E << Pattern.Offset << Pattern.Instructions.size();
    for (unsigned Opcode : Pattern.Instructions)
      E << Selector.TII->getName(Opcode);
    E << Pattern.Failed << Pattern.Needs << Pattern.Also;
  }
}

/// The target's code in one match could start another.
std::vector<std::unique_ptr<Replay>> Replays;

} // namespace

void beginMatch(SelectionDAGISel &Selector, SDNode *N,
                ArrayRef<uint8_t> Table) {
  Replays.push_back(std::make_unique<Replay>(Selector, N, Table));
}

void endMatch(bool HasSelected) {
  if (Replays.empty())
    return;
  Replays.back()->report(HasSelected);
  // After a fatal error, LLVM may still have listeners on top of the replay.
  if (!HasSelected)
    Replays.back().release();
  Replays.pop_back();
}

unsigned beforeCheck(CheckKind Kind, unsigned Number, const SDNode *N) {
  return Replays.empty() ? 0 : Replays.back()->expect(Kind, Number, N);
}

void takeRecords(ArrayRef<std::pair<SDValue, SDNode *>> Records) {
  if (!Replays.empty())
    Replays.back()->Records = to_vector(make_first_range(Records));
}

void afterCheck(bool Holds, function_ref<bool()> AskAgain) {
  if (!Replays.empty())
    Replays.back()->answer(Holds, AskAgain);
}

} // namespace probe

#else

namespace probe {

void beginMatch(SelectionDAGISel &, SDNode *, ArrayRef<uint8_t>) {}
void endMatch(bool) {}
unsigned beforeCheck(CheckKind, unsigned, const SDNode *) { return 0; }
void takeRecords(ArrayRef<std::pair<SDValue, SDNode *>>) {}
void afterCheck(bool, function_ref<bool()>) {}

} // namespace probe

#endif
