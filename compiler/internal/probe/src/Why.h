// Experiments on one function, which answer why something was not selected.
// Unlike the rest of the probe they change the compile, in a child of their
// own.
#ifndef PROBE_WHY_H
#define PROBE_WHY_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
class SelectionDAGISel;
} // namespace llvm

namespace probe {

/// Reads a job's name, which why.go spells, if it is that of an experiment.
void readExperiment(llvm::StringRef Job);

/// Alters the source as the experiment asks, before -mcpu and -mattr apply.
void prepareExperiment(llvm::Module &M);

/// These go around each selection. Either ends the process at the chosen step.
void beforeSelection(llvm::SelectionDAGISel &Selector);
void afterSelection();

/// Whether a subtarget predicate is to hold, whatever the target says.
bool isForced(unsigned Predicate);

} // namespace probe

#endif
