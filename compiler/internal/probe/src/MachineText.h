// Prints machine code, and keeps the text of what no pass has changed since.
#ifndef PROBE_MACHINETEXT_H
#define PROBE_MACHINETEXT_H

namespace llvm {
class MachineBasicBlock;
class ModuleSlotTracker;
class raw_ostream;
} // namespace llvm

namespace probe {

/// Prints what MachineBasicBlock::print does.
void printBlock(const llvm::MachineBasicBlock &Block,
                llvm::ModuleSlotTracker &Numbers, llvm::raw_ostream &OS);

/// Call this when IR may have changed, or another function is numbered.
void forgetMachineText();

} // namespace probe

#endif
