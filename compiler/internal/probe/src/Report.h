// The stream of events that a child writes, and the package report reads.
//
// An event is a tag and its fields. A number is ULEB128, a string is its length
// and bytes, and a list is its count and items. Both ends are in one binary, so
// the format has no version.
#ifndef PROBE_REPORT_H
#define PROBE_REPORT_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace probe {

constexpr int ReportDescriptor = 3;

enum class Tag : char {
  // The run as a whole.
  Triple = 'T',
  Diagnostic = 'd',
  Fatal = '!',
  Refused = 'R',
  Finished = '.',
  UnmatchedHook = 'U',
  // Passes and what they left.
  Function = 'F',
  Pass = 'P',
  Printer = 'W',
  Enter = '(',
  Leave = ')',
  Text = 't',
  Assembly = 'a',
  Removed = 'r',
  SpillPseudos = 'w',
  Streamed = 'z',
  Value = 'V',
  // Details of IR and of SelectionDAGs.
  Instruction = 'i',
  InstructionIDs = 'I',
  Built = 'H',
  Replacement = 'J',
  LeafUsers = 'l',
  Rewrite = 'E',
  // SelectionDAGs.
  Block = 'B',
  Phase = 'p',
  Node = 'n',
  DAG = 'D',
  Select = 's',
  Table = 'm',
  Check = 'c',
  Merge = '=',
  Edit = 'e',
  Address = '@',
  // The patterns that were tried, and what LLVM knows of a node.
  MatcherTable = '\xb0',
  Match = '\xb1',
  Facts = '\xb2',
  // Machine instructions, in a detailed compile.
  MachineIDs = 'M',
  Origin = 'o',
  RegisterRead = 'v',
  MachineStep = 'S',
  Emitted = 'x',
  // Registers and occupancy.
  LiveRanges = '\xc0',
  OccupancySteps = '\xc1',
  // Register allocation, waits and no-ops.
  Allocation = '\xd0',
  FinalCode = '\xd1',
  Hazard = '\xd2',
  // LLVM's stack.
  Stack = '\xa0',
  Actions = '\xa1',
  Stopped = '\xa2',
  // Schedulers.
  Schedule = '\xc8',
  InstructionOrder = '\xc9',
  // Experiments.
  Verdict = '\x80',
  // Subtarget tables.
  Target = 'G',
  Processor = 'C',
  Feature = 'f',
  FeatureBits = 'b',
  // Batches.
  TrialEnd = '\x90',
};

/// Call this once in a child, before any event.
bool openReport();

/// Writes one event: its tag, then each field that is streamed into it.
class Event {
public:
  explicit Event(Tag T);
  Event &operator<<(uint64_t Number);
  Event &operator<<(llvm::StringRef Text);
  ~Event() { --Unfinished; }

  /// True only at a crash in the middle of one, after which no other can
  /// follow.
  static bool isBeingWritten() { return Unfinished > 0; }

private:
  static inline unsigned Unfinished;
};

/// Ends the child without running destructors, which would only cost time.
[[noreturn]] void leave(int ExitCode);

} // namespace probe

#endif
