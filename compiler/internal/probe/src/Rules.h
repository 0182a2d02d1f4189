// Which rule of a GlobalISel match table makes a step.
#ifndef PROBE_RULES_H
#define PROBE_RULES_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class GIMatchTableExecutor;
}

namespace probe {

/// Runs one visit of a combiner or a selector, and returns what Visit does.
bool watchingRules(const llvm::GIMatchTableExecutor &Executor,
                   llvm::function_ref<bool()> Visit);

/// To be called whenever an instruction changes. The last change decides.
void noteRule();

/// Returns the offset in the match table at which the last visit's rule ends,
/// and forgets it. That is 0 if no rule was running, as in hand-written code.
unsigned takeRule();

} // namespace probe

#endif
