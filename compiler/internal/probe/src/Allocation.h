// Reports what the register allocators do with each virtual register.
#ifndef PROBE_ALLOCATION_H
#define PROBE_ALLOCATION_H

namespace probe {

/// Call this after each pass. If that has spilled, it reports the instructions
/// that use the spill slots.
void endAllocation();

} // namespace probe

#endif
