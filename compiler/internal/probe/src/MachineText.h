// Prints the machine code that a pass has changed.
#ifndef PROBE_MACHINETEXT_H
#define PROBE_MACHINETEXT_H

#include "TextChange.h"

namespace llvm {
class MachineFunction;
class ModuleSlotTracker;
} // namespace llvm

namespace probe {

/// Tells what MachineFunction::print does, which would number the whole module
/// again on each call. Last is the hash of the function's last text.
TextChange printMachineFunction(const llvm::MachineFunction &MF,
                                llvm::ModuleSlotTracker &Numbers,
                                Fingerprint Last);

/// Call this when IR may have changed, or another function is numbered.
void forgetMachineText();

} // namespace probe

#endif
