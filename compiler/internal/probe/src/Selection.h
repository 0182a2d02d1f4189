// Watches SelectionDAG's phases, and the selection of each node.
#ifndef PROBE_SELECTION_H
#define PROBE_SELECTION_H

namespace llvm {
class SDNode;
} // namespace llvm

namespace probe {

/// Returns the id of a node of the DAG that was scheduled last.
unsigned scheduledNodeID(const llvm::SDNode *N);

/// Reports what a fatal error needs from the DAG that it interrupted, if any.
void reportInterruptedSelection();

} // namespace probe

#endif
