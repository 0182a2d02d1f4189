// Gives the nodes of a SelectionDAG lasting ids, and reports them as they
// change.
#ifndef PROBE_NODES_H
#define PROBE_NODES_H

#include "llvm/CodeGen/SelectionDAG.h"
#include <vector>

namespace probe {

/// Release builds do not number nodes, and reuse their addresses. So this
/// listens for the DAG's whole life, and numbers nodes as they are inserted.
class NodeTracker : public llvm::SelectionDAG::DAGUpdateListener {
public:
  explicit NodeTracker(llvm::SelectionDAG &DAG);

  unsigned id(const llvm::SDNode *N) const { return IDs.lookup(N); }

  /// Reports the whole DAG, as the result of the current phase.
  void reportDAG();

  /// Reports what has changed since the last report.
  void reportEdit();

  /// Reports where the nodes are: a release build's messages name them so.
  void reportAddresses();

private:
  struct Operand {
    unsigned ID, Result;
  };

  /// A node, and enough of its last report to tell whether it has changed.
  struct Record {
    const llvm::SDNode *Node; // null once it is deleted
    bool IsReported = false;
    uint64_t Fingerprint = 0;
    llvm::SmallVector<Operand, 4> Operands = {};
  };

  void NodeInserted(llvm::SDNode *N) override;
  void NodeDeleted(llvm::SDNode *N, llvm::SDNode *Equal) override;

  std::vector<unsigned> reportChangedNodes();
  bool isCurrent(const Record &R) const;
  void reportNode(unsigned ID);

  llvm::DenseMap<const llvm::SDNode *, unsigned> IDs;
  std::vector<Record> Records; // by id
  std::vector<unsigned> Living;
};

} // namespace probe

#endif
