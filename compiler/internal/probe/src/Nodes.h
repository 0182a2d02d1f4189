// Gives the nodes of a SelectionDAG lasting ids, and reports them as they
// change.
#ifndef PROBE_NODES_H
#define PROBE_NODES_H

#include "Stacks.h"
#include "llvm/CodeGen/SelectionDAG.h"
#include <vector>

namespace probe {

/// Release builds do not number nodes, and reuse their addresses. So this
/// listens while a function is selected, and numbers nodes as they are
/// inserted.
class NodeTracker : public llvm::SelectionDAG::DAGUpdateListener {
public:
  NodeTracker(llvm::SelectionDAG &DAG, bool IsDetailed);
  ~NodeTracker() override { Current = nullptr; }

  /// Null unless LLVM is selecting a function that has an observer.
  static NodeTracker *current() { return Current; }

  /// Whether rewrites and lineage are reported too.
  const bool IsDetailed;

  /// What LLVM is building nodes for.
  struct Source {
    enum { Other, Argument, Instruction } Kind;
    unsigned InstructionID;
  };
  static inline Source Building = {};

  unsigned id(const llvm::SDNode *N) const { return IDs.lookup(N); }
  bool isReported(const llvm::SDNode *N) const;

  /// The root's id, also while the type legalizer hides it.
  unsigned root();

  /// Has the next report look at a node that may have changed.
  void touch(const llvm::SDNode *N);
  bool isTouched() const { return !Touched.empty(); }

  /// Notes the code that is doing something to N. Callee is as for
  /// currentStack.
  void note(ActionKind Kind, const llvm::SDNode *N,
            const void *Callee = nullptr);

  /// Notes the code that asked the DAG for N, in case N replaces another node
  /// in this step.
  void noteLookup(const llvm::SDNode *N);

  bool has(const llvm::SDNode *N) const { return IDs.count(N); }

  /// Ends a step's actions, and reports them if it is itself reported.
  void endActions(bool IsReported);

  /// Counts the changes to users' operands.
  unsigned rewirings() const { return Rewirings; }

  /// Reports the nodes that have changed, and returns the ids of those that
  /// were reported and are now gone. A few changes reach no hook, such as flags
  /// that a node loses to its equal: only LookAtAll is sure to find them.
  std::vector<unsigned> reportChanges(bool LookAtAll);

  /// Reports what each node was built for. Terminator ends the IR block.
  void reportSources(unsigned Terminator);

  void reportReplacement(llvm::SDValue From, llvm::SDValue To);

  /// Reports who uses N if it is a leaf, which has no origin of its own.
  void reportLeafUsers(const llvm::SDNode *N);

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
    Source BuiltFor = Building;
    bool IsReported = false, IsTouched = false, IsDivergent = false;
    uint64_t Fingerprint = 0;
    llvm::SmallVector<Operand, 4> Operands = {};
  };

  void NodeInserted(llvm::SDNode *N) override;
  void NodeDeleted(llvm::SDNode *N, llvm::SDNode *Equal) override;
  void NodeUpdated(llvm::SDNode *N) override;

  void touch(unsigned ID);
  void touchNeighbours(unsigned ID);
  bool isCurrent(const Record &R) const;
  void reportNode(unsigned ID);

  llvm::DenseMap<const llvm::SDNode *, unsigned> IDs;
  std::vector<Record> Records; // by id
  std::vector<unsigned> Living, Touched;
  ActionLog Actions;
  llvm::SmallDenseMap<const llvm::SDNode *, unsigned, 8> Lookups; // to stacks
  unsigned Root = 0, Rewirings = 0;
  bool IsLarge = false, KeepsTouches = false;

  static inline NodeTracker *Current;
};

} // namespace probe

#endif
