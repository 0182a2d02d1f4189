// The numbers that LLVM's printers give to unnamed values, metadata and
// attribute groups. Left to themselves, they walk the whole module for these
// each time that they print a function, an instruction or a node.
#ifndef PROBE_SLOTS_H
#define PROBE_SLOTS_H

#include <string>

namespace llvm {
class Function;
class Module;
class ModuleSlotTracker;
} // namespace llvm

namespace probe {

/// Whether the module is numbered only once. That is so if it has debug info,
/// which makes a walk slow. Its metadata then keeps the numbers of the input.
/// Any other module is numbered afresh, exactly as llc's dumps number it.
bool isNumberedOnce(const llvm::Module &M);

/// Returns the numbers for printing any part of F.
llvm::ModuleSlotTracker &slotsOf(const llvm::Function &F);

/// Call this when IR may have changed.
void outdateSlots();

std::string printFunction(const llvm::Function &F);

} // namespace probe

#endif
