// The compiles of a scan, which yield to all other work. A batch is many of
// them in one child, and observes no function.
#ifndef PROBE_BATCH_H
#define PROBE_BATCH_H

#include "llvm/ADT/StringRef.h"

namespace probe {

/// These make Stages.cpp and LegacyPipeline.cpp ready for another compile.
void forgetStages();
void forgetPasses();

/// Goes on to a batch's next compile if the error allows it, and else returns.
void resumeBatchAfter(llvm::StringRef FatalError);

/// Must come before the child is confined.
void lowerPriority();

/// Starts the job's limit on CPU time afresh, if it has one. At the lowest
/// priority, time on the clock says little about a compile.
void limitCPUTime();

/// Compiles once with each change of the job's batch. It ends early at most
/// failures, or once it has had its turn.
[[noreturn]] void runBatch();

} // namespace probe

#endif
