// Watches SelectionDAG's phases, and the selection of each node.
#ifndef PROBE_SELECTION_H
#define PROBE_SELECTION_H

namespace llvm {
class Function;
class SDValue;
class SelectionDAG;
class SelectionDAGISel;
} // namespace llvm

namespace probe {

/// These bracket the selection of a function, which is watched if the function
/// has an observer.
void beginSelection(const llvm::Function &F, llvm::SelectionDAG &DAG);
void endSelection();

/// These ask the target, and report nothing.
bool askSubtargetPredicate(llvm::SelectionDAGISel &Selector, unsigned Number);
bool askNodePredicate(llvm::SelectionDAGISel &Selector, llvm::SDValue Value,
                      unsigned Number);

/// Reports what a fatal error needs from the DAG that it interrupted, if any.
void reportInterruptedSelection();

} // namespace probe

#endif
