// Reports where a function's registers are live, and what decides its
// occupancy. Neither changes the function.
#ifndef PROBE_PRESSURE_H
#define PROBE_PRESSURE_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace probe {

/// Reports the live ranges for the text that was just reported, unless the
/// function is too large or LLVM no longer tracks its liveness.
void reportLiveRanges(unsigned Function, const llvm::MachineFunction &MF);

/// For an AMDGPU kernel or shader, reports how many waves each amount of
/// registers and of LDS allows.
void reportOccupancySteps(unsigned Function, const llvm::MachineFunction &MF);

} // namespace probe

#endif
