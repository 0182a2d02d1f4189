// Gives IR instructions ids that hold across passes, and reports where each
// came from. It leaves the module alone.
#ifndef PROBE_INSTRUCTIONS_H
#define PROBE_INSTRUCTIONS_H

#include "llvm/IR/Instruction.h"
#include "llvm/IR/ValueHandle.h"

#include <deque>
#include <vector>

namespace probe {

/// An instruction, as the last report found it.
struct TrackedInstruction final : llvm::CallbackVH {
  unsigned Function, ID, Opcode = 0, Position = 0;
  std::vector<unsigned> Operands; // ids, or 0 for what is no instruction
  llvm::WeakTrackingVH Replacement;

  TrackedInstruction(unsigned Function, unsigned ID)
      : Function(Function), ID(ID) {}

  llvm::Instruction *get() const {
    return llvm::cast_or_null<llvm::Instruction>(getValPtr());
  }

  void follow(llvm::Instruction &I);
  void deleted() override;
  void allUsesReplacedWith(llvm::Value *New) override;
};

/// The instructions of one function.
class InstructionTracker {
public:
  explicit InstructionTracker(unsigned Function) : Function(Function) {}

  /// Numbers the instructions that are new in F. If its text has Changed, it
  /// reports their origins, and the ids of all in order.
  void report(llvm::Function &F, bool Changed);

private:
  const unsigned Function;
  std::deque<TrackedInstruction> All; // by id, less one
  std::vector<TrackedInstruction *> Order;
};

/// Returns an instruction's id in its function, from 1, or 0 if it has none.
unsigned instructionID(const llvm::Instruction &I);

} // namespace probe

#endif
