// Finds out why a node predicate is false, by asking it again about the node
// with one thing or another changed. The node is then put back as it was.
#ifndef PROBE_REFUSALS_H
#define PROBE_REFUSALS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/CodeGen/SelectionDAG.h"
#include <string>

namespace probe {

struct Refusal {
  /// The predicate is for another address space, type in memory, extension or
  /// addressing mode.
  bool IsForOtherAccesses = false;
  /// What makes it hold, such as "align 8". Empty if nothing was found.
  std::string Needs;
};

Refusal explainRefusal(const llvm::SelectionDAG &DAG, llvm::SDValue Refused,
                       llvm::function_ref<bool()> Predicate);

} // namespace probe

#endif
