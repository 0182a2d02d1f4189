// What a forked child is asked to do. request.go writes the request, and
// Job.cpp is the only code that reads it.
#ifndef PROBE_JOB_H
#define PROBE_JOB_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSet.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace probe {

/// A subtarget: the function's own, with another processor or more features.
struct Candidate {
  std::string Processor, Features;
};

/// A change to the compile of one function, which Why.cpp carries out.
struct Experiment {
  unsigned Index; // of the function, among the definitions
  std::string Function;
  bool Alone;    // the other functions become declarations
  bool Unpinned; // functions lose their own processor and features
  unsigned Step; // among the function's selections, from 1; 0 for none
  std::vector<unsigned> Predicates;
  std::optional<unsigned> Node; // they are node predicates, on this node
  /// Without any, the predicates are forced to hold at the step.
  std::vector<Candidate> Candidates;
};

struct Job {
  uint64_t MemoryLimit, OutputLimit; // in bytes
  /// If not 0, the child has the lowest priority, and this bounds each compile.
  uint64_t CPUMicroseconds;
  std::vector<std::string> Flags; // llc's

  bool DescribesSubtarget; // and compiles nothing

  /// The functions that are observed: all, or those that are named. With
  /// OrFirst, the first stands in if the source has none of those.
  bool WantsAll, OrFirst;
  llvm::StringSet<> Wanted;
  bool Detailed;             // report their rewrites and lineage too
  bool PrintsAfterEveryPass; // for a test of the fingerprints
  bool WithoutReasons;       // no stacks, candidates or facts, which saves time

  /// Of the wanted functions, report only the input and what schedulers do.
  bool SchedulesOnly;

  /// If set, a machine pass as -stop-after spells it. A detailed job then
  /// reports only the live ranges after it, and the lineage that leads there.
  std::string PressureAfter;

  /// Processors or signed features, to compile the source once with each.
  std::vector<std::string> Batch;
  std::optional<probe::Experiment> Experiment;
};

/// Reads the child's request, or exits if it is cut short.
void readJob(llvm::StringRef Request);
const Job &job();

/// Registers LLVM's targets and passes. The server does this once, and nothing
/// more: a compile in the server would fix options for all later children.
void initializeLLVM();

/// Parses the job's flags, and ends the process if they are wrong.
void parseOptions();

/// Does what llc does with the source on stdin. Only in a batch can it return.
void compile();

/// Reports the targets, and the processors and features of the chosen one.
[[noreturn]] void describeSubtarget();

} // namespace probe

#endif
