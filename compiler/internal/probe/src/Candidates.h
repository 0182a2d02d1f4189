// Tells which patterns the matcher tried for a node, by a replay of its table.
//
// The replay runs just ahead of LLVM's own matcher, on the same DAG. It decides
// for itself what the table says of opcodes, types and constants, and stops at
// each call of the target's code, to take LLVM's answer. It counts only if LLVM
// makes just those calls, and then selects the instruction that it ended in.
#ifndef PROBE_CANDIDATES_H
#define PROBE_CANDIDATES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/CodeGen/SelectionDAGISel.h"

namespace probe {

/// In the order of report/events.go. The last two are no calls of the target.
enum CheckKind { OfSubtarget, OfNode, OfComplexPattern, OfFolding, OfChains };

/// These go around SelectCodeCommon. A fatal error ends it without a selection.
void beginMatch(llvm::SelectionDAGISel &Selector, llvm::SDNode *N,
                llvm::ArrayRef<uint8_t> Table);
void endMatch(bool HasSelected);

/// Returns the offset of the check that LLVM is about to make, or 0.
unsigned beforeCheck(CheckKind Kind, unsigned Number, const llvm::SDNode *N);

/// Gives the replay the matcher's recorded nodes, to which a complex pattern
/// has added.
void takeRecords(
    llvm::ArrayRef<std::pair<llvm::SDValue, llvm::SDNode *>> Records);

/// Takes the replay on to the next check. Only a node predicate is asked again.
void afterCheck(bool Holds, llvm::function_ref<bool()> AskAgain);

} // namespace probe

#endif
