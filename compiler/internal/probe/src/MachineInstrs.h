// Gives machine instructions lasting ids, and reports how passes make, place
// and erase them. Only a detailed compile calls these.
#ifndef PROBE_MACHINEINSTRS_H
#define PROBE_MACHINEINSTRS_H

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace probe {

/// Counts from 1 in each function. Null has 0.
unsigned machineID(const llvm::MachineInstr *MI);

/// Notes where the latest instruction was inserted. Call this before a pass,
/// which may free it unseen.
void settleInsertion();

/// Reports the ids for the text that was just reported, and the journal of what
/// was done since the text before.
void reportMachineIDs(unsigned Function, const llvm::MachineFunction &MF,
                      bool TextChanged);

} // namespace probe

#endif
