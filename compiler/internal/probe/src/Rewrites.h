// Parts what happens in a DAG phase into steps, and reports each one. Only a
// detailed compile does this.
#ifndef PROBE_REWRITES_H
#define PROBE_REWRITES_H

#include "Nodes.h"

namespace probe {

enum class PhaseKind { Combine, Types, Vectors, Operations };

/// Runs a phase, and reports its steps.
void recordRewrites(PhaseKind Kind, llvm::function_ref<void()> Run);

/// What LLVM is about to do to the DAG. Some of these show that a new step has
/// begun.
void beforeInsertion();
void beforeDeletion();
void beforeReplacement(const llvm::SDNode *From);
void beforeSweep(); // of all dead nodes
void beforeOperandUpdate(const llvm::SDNode *N);
void afterOperandUpdate(const llvm::SDNode *N);
void afterLookup(const llvm::SDNode *Found);

bool isInPhase();

/// Starts the step in which the type legalizer applies Action to N.
void beginTypeStep(const llvm::SDNode *N, llvm::StringRef Action);

/// Returns the id of the node that LLVM is working on, where that is certain.
std::optional<unsigned> visitedNode();
std::optional<StepUnderWay> dagStepUnderWay();

/// Reports that To now does the work of From.
void reportReplacement(llvm::SDValue From, llvm::SDValue To);

} // namespace probe

#endif
