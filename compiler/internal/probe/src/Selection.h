// Watches SelectionDAG's phases, and the selection of each node.
#ifndef PROBE_SELECTION_H
#define PROBE_SELECTION_H

namespace probe {

/// Reports what a fatal error needs from the DAG that it interrupted, if any.
void reportInterruptedSelection();

} // namespace probe

#endif
