// The probe asks the target's code some things that LLVM itself never would.
// That code may then crash, which must not end the user's compile.
#ifndef PROBE_ATTEMPT_H
#define PROBE_ATTEMPT_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace probe {

/// Returns false if Ask crashed. No destructor then runs, so it must only read.
bool attempt(llvm::function_ref<void()> Ask);

/// The handlers of crashes call this first. In an attempt it does not return.
void abandonAttempt(int Signal);

} // namespace probe

#endif
