// Asks LLVM what it knows about the nodes of a DAG: their known bits, what the
// legalizer's tables say of them, and where their divergence starts.
#ifndef PROBE_NODEFACTS_H
#define PROBE_NODEFACTS_H

#include "llvm/CodeGen/SelectionDAGISel.h"
#include <vector>

namespace probe {

class NodeTracker;

/// One block's. Each report has only the nodes whose facts may have changed.
class FactReporter {
public:
  void report(const llvm::SelectionDAGISel &Selector, const NodeTracker &Nodes);

private:
  std::vector<size_t> Hashes; // of each node as it was last reported, by id
};

} // namespace probe

#endif
