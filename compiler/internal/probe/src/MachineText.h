// Prints machine code, and keeps the text of what no pass has changed since.
#ifndef PROBE_MACHINETEXT_H
#define PROBE_MACHINETEXT_H

#include "Passage.h"

namespace llvm {
class MachineFunction;
class ModuleSlotTracker;
} // namespace llvm

namespace probe {

/// Returns what MachineFunction::print does, which would number the whole
/// module again on each call. It holds until the next call of either function.
Passage printMachineFunction(const llvm::MachineFunction &MF,
                             llvm::ModuleSlotTracker &Numbers);

/// Call this when IR may have changed, or another function is numbered.
void forgetMachineText();

} // namespace probe

#endif
