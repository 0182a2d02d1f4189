// For a job that wants only schedules, and so tracks no instruction's history.
#ifndef PROBE_SCHEDULES_H
#define PROBE_SCHEDULES_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace probe {

bool isScheduler(llvm::StringRef Pass);

/// Reports the ids of the instructions. Call this before a scheduler, and again
/// after the text that it left.
void reportInstructionOrder(const llvm::MachineFunction &MF);

} // namespace probe

#endif
