// Experiments on one function, which answer why something was not selected.
// Unlike the rest of the probe they change the compile, in a child of their
// own.
#ifndef PROBE_WHY_H
#define PROBE_WHY_H

#include "Candidates.h"

namespace llvm {
class Module;
} // namespace llvm

namespace probe {

/// Alters the source as the experiment asks, before -mcpu and -mattr apply.
void prepareExperiment(llvm::Module &M);

/// These go around each selection. Either ends the process at the chosen step.
void beforeSelection(llvm::SelectionDAGISel &Selector);
void afterSelection();

/// Whether a predicate is to hold, whatever the target says.
bool isForced(CheckKind Kind, unsigned Predicate, unsigned NodeID);

} // namespace probe

#endif
