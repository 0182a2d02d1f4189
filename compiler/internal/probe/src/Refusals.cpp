#include "Refusals.h"
#include "Attempt.h"
#include "MatcherTable.h"

#if PROBE_READS_MATCHER_TABLE

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace probe {
namespace {

/// Declares NameField(), a pointer to a private field. An explicit
/// instantiation may name one.
#define PROBE_EXPOSE(Name, Member)                                             \
  auto Name##Field();                                                          \
  template <auto Pointer> struct Expose##Name {                                \
    friend auto Name##Field() { return Pointer; }                              \
  };                                                                           \
  template struct Expose##Name<&Member>

PROBE_EXPOSE(bits, SDNode::RawSDNodeBits);
PROBE_EXPOSE(uses, SDNode::UseList);
PROBE_EXPOSE(nextUse, SDUse::Next);
PROBE_EXPOSE(memoryType, MemSDNode::MemoryVT);

/// Where SDNode and its subclasses keep their bit fields.
enum NodeBits : uint16_t {
  DivergentBit = 1 << 2,
  VolatileBit = 1 << 3,
  NonTemporalBit = 1 << 4,
  InvariantBit = 1 << 6,
  AddressingUnit = 1 << 7,
  ExtensionUnit = 1 << 10, // of a load; a store has its truncation there
};

struct NodeFlag {
  const char *Name;
  void (SDNodeFlags::*Set)(bool);
};
constexpr NodeFlag NodeFlags[] = {
    {"nuw", &SDNodeFlags::setNoUnsignedWrap},
    {"nsw", &SDNodeFlags::setNoSignedWrap},
    {"exact", &SDNodeFlags::setExact},
    {"disjoint", &SDNodeFlags::setDisjoint},
    {"nneg", &SDNodeFlags::setNonNeg},
    {"nnan", &SDNodeFlags::setNoNaNs},
    {"ninf", &SDNodeFlags::setNoInfs},
    {"nsz", &SDNodeFlags::setNoSignedZeros},
    {"arcp", &SDNodeFlags::setAllowReciprocal},
    {"contract", &SDNodeFlags::setAllowContract},
    {"afn", &SDNodeFlags::setApproximateFuncs},
    {"reassoc", &SDNodeFlags::setAllowReassociation},
};

/// One change to a node.
struct Alteration {
  enum {
    Flag,       // sets NodeFlags[Value]
    Bits,       // flips these NodeBits
    AccessFlag, // flips this flag of the memory operand
    Alignment,
    Ordering,
    AddressSpace,
    MemoryType,
    Unused,
  } Of;
  unsigned Value = 0;
  const char *Name = nullptr; // where Value does not tell it

  std::string describe() const {
    return Of == Alignment ? "align " + std::to_string(Value) : Name;
  }
};
using Alterations = SmallVector<Alteration, 32>;

class NodeVariants {
public:
  NodeVariants(const SelectionDAG &DAG, SDValue Value,
               function_ref<bool()> Predicate)
      : DAG(DAG), Value(Value), N(*Value.getNode()),
        Access(dyn_cast<MemSDNode>(&N)), Predicate(Predicate) {}

  Refusal explain();

private:
  Alterations helpful() const;
  Alterations contrary() const;
  Alterations otherAccesses() const;

  bool holdsWith(ArrayRef<Alteration> Changes);
  bool holdsWithOneUse();
  void apply(Alteration Change);
  void applyToAccess(Alteration Change);
  void flip(uint16_t Bits);

  const SelectionDAG &DAG;
  SDValue Value;
  SDNode &N;
  MemSDNode *Access;
  function_ref<bool()> Predicate;
};

/// The changes that promise more of the node. A later one overrides an earlier.
Alterations NodeVariants::helpful() const {
  Alterations All;
  if (N.isDivergent())
    All.push_back({Alteration::Bits, DivergentBit, "a uniform node"});
  if (!Access) {
    for (auto [Index, Flag] : enumerate(NodeFlags))
      All.push_back({Alteration::Flag, unsigned(Index), Flag.Name});
    return All;
  }
  constexpr unsigned WidestVector = 64;
  for (uint64_t Bytes = 2 * Access->getAlign().value(); Bytes <= WidestVector;
       Bytes *= 2)
    All.push_back({Alteration::Alignment, unsigned(Bytes)});
  const MachineMemOperand &Memory = *Access->getMemOperand();
  for (auto [Flag, Name] : DAG.getSubtarget()
                               .getInstrInfo()
                               ->getSerializableMachineMemOperandTargetFlags())
    if (!(Memory.getFlags() & Flag))
      All.push_back({Alteration::AccessFlag, Flag, Name});
  if (!Memory.isInvariant() && !Memory.isStore())
    All.push_back(
        {Alteration::AccessFlag, MachineMemOperand::MOInvariant, "invariant"});
  if (Memory.isVolatile())
    All.push_back(
        {Alteration::AccessFlag, MachineMemOperand::MOVolatile, "no volatile"});
  return All;
}

/// The changes that suit some patterns and spoil others.
Alterations NodeVariants::contrary() const {
  Alterations All;
  if (!N.isDivergent())
    All.push_back({Alteration::Bits, DivergentBit, "a divergent node"});
  if (!Access)
    return All;
  All.push_back({Alteration::AccessFlag, MachineMemOperand::MONonTemporal,
                 Access->isNonTemporal() ? "no non-temporal" : "non-temporal"});
  for (uint64_t Bytes = Access->getAlign().value() / 2; Bytes > 0; Bytes /= 2)
    All.push_back({Alteration::Alignment, unsigned(Bytes)});
  if (Access->isAtomic())
    for (AtomicOrdering Order :
         {AtomicOrdering::Monotonic, AtomicOrdering::Acquire,
          AtomicOrdering::Release, AtomicOrdering::AcquireRelease,
          AtomicOrdering::SequentiallyConsistent})
      All.push_back({Alteration::Ordering, unsigned(Order), toIRString(Order)});
  if (Access->readMem() && Access->writeMem())
    All.push_back({Alteration::Unused, 0, "an unused result"});
  return All;
}

Alterations NodeVariants::otherAccesses() const {
  Alterations All;
  if (!Access)
    return All;
  constexpr unsigned AddressSpaces = 10; // as many as AMDGPU has
  for (unsigned Space = 0; Space < AddressSpaces; ++Space)
    All.push_back({Alteration::AddressSpace, Space});
  if (!isa<MemIntrinsicSDNode>(N)) {
    for (unsigned Flipped : {1, 2, 3})
      All.push_back({Alteration::Bits, Flipped * ExtensionUnit});
    for (unsigned Flipped : {1, 2, 3, 4})
      All.push_back({Alteration::Bits, Flipped * AddressingUnit});
  }
  // A predicate may take it for granted that a vector is one.
  EVT Own = Access->getMemoryVT();
  for (MVT Type : {MVT::i1, MVT::i8, MVT::i16, MVT::i32, MVT::i64, MVT::i128,
                   MVT::f16, MVT::bf16, MVT::f32, MVT::f64}) {
    if (Own.isVector())
      Type = MVT::getVectorVT(Type, Own.getVectorElementCount());
    if (Type.isValid())
      All.push_back({Alteration::MemoryType, Type.SimpleTy});
  }
  return All;
}

void NodeVariants::flip(uint16_t Bits) {
  auto &Raw = N.*bitsField();
  Raw[0] ^= Bits & 0xff;
  Raw[1] ^= Bits >> 8;
}

void NodeVariants::apply(Alteration Change) {
  switch (Change.Of) {
  case Alteration::Flag: {
    SDNodeFlags Flags = N.getFlags();
    (Flags.*NodeFlags[Change.Value].Set)(true);
    return N.setFlags(Flags);
  }
  case Alteration::Bits:
    return flip(Change.Value);
  case Alteration::MemoryType:
    Access->*memoryTypeField() = MVT::SimpleValueType(Change.Value);
    return;
  case Alteration::Unused:
    N.*usesField() = nullptr;
    return;
  default:
    return applyToAccess(Change);
  }
}

void NodeVariants::applyToAccess(Alteration Change) {
  MachineMemOperand &Memory = *Access->getMemOperand();
  MachinePointerInfo Pointer = Memory.getPointerInfo();
  MachineMemOperand::Flags Flags = Memory.getFlags();
  Align Base = Memory.getBaseAlign();
  AtomicOrdering Success = Memory.getSuccessOrdering(),
                 Failure = Memory.getFailureOrdering();
  if (Change.Of == Alteration::AddressSpace) {
    Pointer.AddrSpace = Change.Value;
  } else if (Change.Of == Alteration::Alignment) {
    Pointer.Offset = 0;
    Base = Align(Change.Value);
  } else if (Change.Of == Alteration::Ordering) {
    Success = AtomicOrdering(Change.Value);
    Failure = AtomicOrdering::NotAtomic;
  } else {
    Flags ^= MachineMemOperand::Flags(Change.Value);
    // The node has its own copy of these.
    flip((Change.Value == MachineMemOperand::MOVolatile) * VolatileBit |
         (Change.Value == MachineMemOperand::MONonTemporal) * NonTemporalBit |
         (Change.Value == MachineMemOperand::MOInvariant) * InvariantBit);
  }
  Memory = MachineMemOperand(Pointer, Flags, Memory.getMemoryType(), Base,
                             Memory.getAAInfo(), Memory.getRanges(),
                             Memory.getSyncScopeID(), Success, Failure);
}

bool NodeVariants::holdsWith(ArrayRef<Alteration> Changes) {
  char Saved[sizeof(MemSDNode)];
  size_t Size = Access ? sizeof(MemSDNode) : sizeof(SDNode);
  memcpy(Saved, &N, Size);
  std::optional<SaveAndRestore<MachineMemOperand>> Memory;
  if (Access)
    Memory.emplace(*Access->getMemOperand());
  for (Alteration Change : Changes)
    apply(Change);
  bool Holds = Predicate();
  memcpy(static_cast<void *>(&N), Saved, Size);
  return Holds;
}

/// It must hold whichever use is left, or else it is about the users.
bool NodeVariants::holdsWithOneUse() {
  constexpr unsigned MostTried = 16;
  unsigned Tried = 0;
  for (SDUse *Use = N.*usesField(); Use && Tried < MostTried;
       Use = Use->*nextUseField()) {
    if (Use->getResNo() != Value.getResNo())
      continue;
    SaveAndRestore<SDUse *> First(N.*usesField(), Use),
        Next(Use->*nextUseField(), nullptr);
    if (!Predicate())
      return false;
    ++Tried;
  }
  return Tried > 1;
}

Refusal NodeVariants::explain() {
  Alterations Needed = helpful();
  if (holdsWith(Needed)) {
    for (size_t Index = Needed.size(); Index-- > 0;) {
      Alterations Fewer = Needed;
      Fewer.erase(Fewer.begin() + Index);
      if (holdsWith(Fewer))
        Needed = Fewer;
    }
    std::string Needs;
    for (Alteration Change : Needed)
      Needs += (Needs.empty() ? "" : " and ") + Change.describe();
    return {false, Needs};
  }
  for (Alteration Change : contrary())
    if (holdsWith(Change))
      return {false, Change.describe()};
  if (holdsWithOneUse())
    return {false, "one use"};

  Alterations Others = otherAccesses();
  if (any_of(Others, [&](Alteration Change) { return holdsWith(Change); }))
    return {true};
  Needed.emplace_back();
  return {any_of(Others, [&](Alteration Change) {
    Needed.back() = Change;
    return holdsWith(Needed);
  })};
}

} // namespace

Refusal explainRefusal(const SelectionDAG &DAG, SDValue Refused,
                       function_ref<bool()> Predicate) {
  // NodeBits has the layout of such a host.
  if (!sys::IsLittleEndianHost)
    return {};
  auto Holds = [&] {
    bool Answer = false;
    attempt([&] { Answer = Predicate(); });
    return Answer;
  };
  return NodeVariants(DAG, Refused, Holds).explain();
}

} // namespace probe

#endif
