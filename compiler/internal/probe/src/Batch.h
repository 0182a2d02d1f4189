// The compiles of a scan, which yield to all other work.
#ifndef PROBE_BATCH_H
#define PROBE_BATCH_H

#include "llvm/ADT/StringRef.h"

namespace probe {

/// Whether this child compiles many times, and reports of each compile only
/// its assembly, its diagnostics and the functions that it removed. A hook that
/// watches anything else must do nothing then.
bool isBatch();

/// These make Stages.cpp and LegacyPipeline.cpp ready for another compile.
void forgetStages();
void forgetPasses();

/// Goes on to a batch's next compile if the error allows it, and else returns.
void resumeBatchAfter(llvm::StringRef FatalError);

/// Must come before the child is confined.
void lowerPriority();

/// Runs the job "scan MICROSECONDS CHANGE...", where the number bounds each
/// compile's CPU time and a change is a processor, or a feature with its sign.
/// It ends early at most failures, or once it has had its turn. Without
/// changes it is one ordinary compile.
[[noreturn]] void scan(llvm::StringRef Job);

} // namespace probe

#endif
