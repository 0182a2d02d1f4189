// Reports what it takes to explain waits and no-ops.
#ifndef PROBE_WAITS_H
#define PROBE_WAITS_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace probe {

/// Reports a tracked function's final instructions, and the hazards behind its
/// no-ops. This ruins the function, so call it only once that has been printed.
void reportFinalCode(llvm::MachineFunction &MF);

} // namespace probe

#endif
