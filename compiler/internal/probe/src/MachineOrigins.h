// Reports the node or IR instruction that a machine instruction is made for.
#ifndef PROBE_MACHINEORIGINS_H
#define PROBE_MACHINEORIGINS_H

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace probe {

/// Reports what is being translated, if anything, as a new instruction's
/// origin.
void reportOrigin(const llvm::MachineInstr &MI);

} // namespace probe

#endif
