// Gives IR instructions ids that hold across passes, and reports where each
// came from. Only a detailed compile does this, and it leaves the module alone.
#ifndef PROBE_INSTRUCTIONS_H
#define PROBE_INSTRUCTIONS_H

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace probe {

/// Returns an instruction's id in its function, from 1, or 0 if it has none.
unsigned instructionID(const llvm::Instruction &I);

/// Numbers the instructions that are new in the function of this Number, and
/// reports their origins and, if its text has Changed, each line's id.
void reportInstructions(llvm::Function &F, unsigned Number, bool Changed);

} // namespace probe

#endif
