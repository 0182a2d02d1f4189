#include "Instructions.h"
#include "Report.h"
#include "SourceLines.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Support/FormattedStream.h"
#include <deque>
#include <map>

using namespace llvm;

namespace probe {
namespace {

struct Tracked;
DenseMap<const Value *, Tracked *> ByAddress;

/// An instruction, as the last report found it.
struct Tracked final : CallbackVH {
  unsigned Function, ID, Opcode = 0, Position = 0;
  std::vector<unsigned> Operands; // ids, or 0 for what is no instruction
  WeakTrackingVH Replacement;

  Tracked(unsigned Function, unsigned ID) : Function(Function), ID(ID) {}

  Instruction *get() const { return cast_or_null<Instruction>(getValPtr()); }
  void follow(Instruction &I) {
    if (ByAddress.lookup(getValPtr()) == this)
      ByAddress.erase(getValPtr());
    setValPtr(&I);
    ByAddress[&I] = this;
    Replacement = nullptr;
  }
  void deleted() override {
    ByAddress.erase(getValPtr());
    setValPtr(nullptr);
  }
  void allUsesReplacedWith(Value *New) override {
    if (isa<Instruction>(New))
      Replacement = New;
  }
};

struct Body {
  std::deque<Tracked> All; // by id, less one
  std::vector<Tracked *> Order;
};
std::map<unsigned, Body> Bodies;

unsigned idOf(const Value *V) {
  const Tracked *Known = ByAddress.lookup(V);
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
      const Tracked *Heir = ByAddress.lookup(New);
      if (!Heir || Heir == Old || Heir->Function != Function)
        continue;
      // An older instruction takes over its equal's work, but not its user's.
      if (isNew(New) || (New->getOpcode() == Old->Opcode &&
                         !is_contained(Old->Operands, Heir->ID)))
        Found[Heir->ID].From.push_back(Old->ID);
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

  /// What only serves a new instruction shares its origin.
  void spreadToOperands() {
    std::vector<Instruction *> Work;
    for (Tracked *T : After)
      if (T->ID >= FirstNew && Found.count(T->ID))
        Work.push_back(T->get());
    while (!Work.empty()) {
      Instruction *User = Work.back();
      Work.pop_back();
      for (Value *Operand : User->operands())
        if (isOpen(Operand) && !standsForArgument(Operand)) {
          Found[idOf(Operand)] = {Found[idOf(User)].From, true};
          Work.push_back(cast<Instruction>(Operand));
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
    inferFromChangedOperands();
    spreadToOperands();
    inferFromPlace();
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

/// Notes the id on each line as a function is printed, and writes nothing.
struct LineIDs : AssemblyAnnotationWriter {
  std::vector<unsigned> IDs;

  void emitInstructionAnnot(const Instruction *,
                            formatted_raw_ostream &OS) override {
    IDs.resize(OS.getLine());
  }
  void printInfoComment(const Value &V, formatted_raw_ostream &OS) override {
    if (isa<Instruction>(V))
      IDs.resize(OS.getLine() + 1, idOf(&V));
  }
};

void reportLines(const Function &F, unsigned Number) {
  std::string Text;
  raw_string_ostream OS(Text);
  LineIDs Lines;
  F.print(OS, &Lines);
  Lines.IDs.resize(StringRef(OS.str()).count('\n'));
  // A stage's text does not start with blank lines.
  auto IDs = ArrayRef(Lines.IDs).drop_front(Text.find_first_not_of('\n'));
  Event E(Tag::InstructionLines);
  E << Number << IDs.size();
  for (unsigned ID : IDs)
    E << ID;
}

} // namespace

unsigned instructionID(const Instruction &I) { return idOf(&I); }

void reportInstructions(Function &F, unsigned Number, bool Changed) {
  Body &B = Bodies[Number];
  if (!Changed) {
    // A pass may have rebuilt an instruction just as it was.
    for (auto [I, T] : zip(instructions(F), B.Order))
      if (T->get() != &I)
        T->follow(I);
    return;
  }

  unsigned FirstNew = B.All.size() + 1;
  std::vector<Tracked *> Order;
  for (Instruction &I : instructions(F)) {
    Tracked *T = ByAddress.lookup(&I);
    if (!T || T->Function != Number) {
      T = &B.All.emplace_back(Number, B.All.size() + 1);
      T->follow(I);
    }
    Order.push_back(T);
  }
  Origins(B.Order, Order, Number, FirstNew).report();
  reportLines(F, Number);

  B.Order = std::move(Order);
  for (auto [Position, T] : enumerate(B.Order)) {
    T->Position = Position;
    T->Opcode = T->get()->getOpcode();
    T->Replacement = nullptr;
    T->Operands.clear();
    for (const Value *Operand : T->get()->operands())
      T->Operands.push_back(idOf(Operand));
  }
}

} // namespace probe
