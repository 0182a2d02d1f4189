#include "Instructions.h"
#include "Report.h"
#include "SourceLines.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

#include <map>

using namespace llvm;

namespace probe {
namespace {

using Tracked = TrackedInstruction;
DenseMap<const Value *, Tracked *> TrackedAt;

unsigned idOf(const Value *V) {
  const Tracked *Known = TrackedAt.lookup(V);
  return Known ? Known->ID : 0;
}

/// Works out what each instruction that a pass made came from.
class Origins {
  struct Origin {
    std::vector<unsigned> From;
    bool IsInferred = false;
  };

  const std::vector<Tracked *> &Before, &After;
  unsigned Function, FirstNew;
  std::map<unsigned, Origin> Found;

  bool isNew(const Value *V) const { return idOf(V) >= FirstNew; }
  bool isOpen(const Value *V) const {
    return isNew(V) && !Found.count(idOf(V));
  }
  bool isGone(const Tracked &T) const {
    return !T.get() || !T.get()->getParent();
  }

  void findReplacements() {
    for (Tracked *Old : Before) {
      auto *New = dyn_cast_or_null<Instruction>(Old->Replacement);
      const Tracked *Successor = TrackedAt.lookup(New);
      if (!Successor || Successor == Old || Successor->Function != Function)
        continue;
      // An older instruction takes over its equal's work, but not its user's.
      if (isNew(New) || (New->getOpcode() == Old->Opcode &&
                         !is_contained(Old->Operands, Successor->ID)))
        Found[Successor->ID].From.push_back(Old->ID);
    }
  }

  /// A copy that is sunk to a user takes the original's place as its operand.
  void inferFromChangedOperands() {
    for (Tracked *User : After) {
      if (User->Operands.size() != User->get()->getNumOperands())
        continue;
      for (auto [Now, Was] : zip(User->get()->operands(), User->Operands))
        if (Was && isOpen(Now.get()))
          Found[idOf(Now.get())] = {{Was}, true};
    }
  }

  /// What only serves new instructions shares the origins of them all, as a
  /// wide load does those of the values that are taken out of it.
  void spreadToOperands() {
    for (bool Spread = true; std::exchange(Spread, false);)
      for (Tracked *T : reverse(After)) {
        if (!isOpen(T->get()) || standsForArgument(T->get()))
          continue;
        SetVector<unsigned> From;
        for (const User *U : T->get()->users())
          if (auto Known = Found.find(idOf(U)); Known != Found.end())
            From.insert(Known->second.From.begin(), Known->second.From.end());
        if (!From.empty()) {
          Found[T->ID] = {{From.begin(), From.end()}, true};
          Spread = true;
        }
      }
  }

  /// Whether an older instruction uses V where it had no instruction before.
  bool standsForArgument(const Value *V) const {
    return any_of(V->users(), [&](const User *U) { return !isNew(U); });
  }

  /// The rest come from what vanished between the same two survivors.
  void inferFromPlace() {
    constexpr size_t MostOrigins = 4; // More would say nothing.
    std::vector<unsigned> Vanished;
    auto GatherFrom = [&](size_t At) {
      Vanished.clear();
      for (; At < Before.size() && isGone(*Before[At]); ++At)
        Vanished.push_back(Before[At]->ID);
    };
    GatherFrom(0);
    for (Tracked *T : After)
      if (T->ID < FirstNew)
        GatherFrom(T->Position + 1);
      else if (isOpen(T->get()) && !Vanished.empty() &&
               Vanished.size() <= MostOrigins)
        Found[T->ID] = {Vanished, true};
  }

public:
  Origins(const std::vector<Tracked *> &Before,
          const std::vector<Tracked *> &After, unsigned Function,
          unsigned FirstNew)
      : Before(Before), After(After), Function(Function), FirstNew(FirstNew) {}

  void report() {
    findReplacements();
    if (any_of(After, [&](Tracked *T) { return T->ID >= FirstNew; })) {
      inferFromChangedOperands();
      spreadToOperands();
      inferFromPlace();
    }
    for (Tracked *T : After)
      if (unsigned Line = T->ID >= FirstNew ? sourceLine(*T->get()) : 0)
        Event(Tag::Instruction) << Function << T->ID << Line << false << 0;
    for (auto &[ID, O] : Found) {
      Event E(Tag::Instruction);
      E << Function << ID << 0 << O.IsInferred << O.From.size();
      for (unsigned From : O.From)
        E << From;
    }
  }
};

} // namespace

unsigned instructionID(const Instruction &I) { return idOf(&I); }

void TrackedInstruction::follow(Instruction &I) {
  if (TrackedAt.lookup(getValPtr()) == this)
    TrackedAt.erase(getValPtr());
  setValPtr(&I);
  TrackedAt[&I] = this;
  Replacement = nullptr;
}

void TrackedInstruction::deleted() {
  TrackedAt.erase(getValPtr());
  setValPtr(nullptr);
}

void TrackedInstruction::allUsesReplacedWith(Value *New) {
  if (isa<Instruction>(New))
    Replacement = New;
}

void InstructionTracker::report(llvm::Function &F, bool Changed) {
  if (!Changed) {
    // A pass may have rebuilt an instruction just as it was.
    for (auto [I, T] : zip(instructions(F), Order))
      if (T->get() != &I)
        T->follow(I);
    return;
  }

  unsigned FirstNew = All.size() + 1;
  std::vector<Tracked *> Now;
  for (Instruction &I : instructions(F)) {
    Tracked *T = TrackedAt.lookup(&I);
    if (!T || T->Function != Function) {
      T = &All.emplace_back(Function, All.size() + 1);
      T->follow(I);
    }
    Now.push_back(T);
  }
  Origins(Order, Now, Function, FirstNew).report();
  Order = std::move(Now);
  Event IDs(Tag::InstructionIDs);
  IDs << Function << Order.size();
  for (auto [Position, T] : enumerate(Order)) {
    IDs << T->ID;
    T->Position = Position;
    T->Opcode = T->get()->getOpcode();
    T->Replacement = nullptr;
    T->Operands.clear();
    for (const Value *Operand : T->get()->operands())
      T->Operands.push_back(idOf(Operand));
  }
}

} // namespace probe
