// The executor of a match table calls nothing that says where it is, unless
// LLVM was built for coverage. But it keeps OnFailResumeAt, a list of the ends
// of the blocks that it is in, and the last of those is the end of the rule. So
// that list is looked for on the stack while the rule changes an instruction.
// It is known by its first entry, which is the end of the table's first switch.
#include "Rules.h"
#include "llvm/CodeGen/GlobalISel/GIMatchTableExecutor.h"
#include <cstring>
#include <unistd.h>

extern "C" char _end; // of the program, where the heap starts

using namespace llvm;

namespace probe {
namespace {

/// The start of a SmallVector<uint64_t, 4>.
struct ResumeList {
  const uint64_t *Entries;
  uint32_t Size, Capacity;
  uint64_t FirstInline; // stays when the entries move to the heap
};

const char *VisitFrame; // null between visits
uint32_t FirstResumePoint;
unsigned RuleEnd;

struct ExposedExecutor : GIMatchTableExecutor {
  using GIMatchTableExecutor::getMatchTable;
};

/// Without this, an earlier visit's list could lie in a part of a frame that
/// has not been written.
[[gnu::noinline]] void clearUnusedStack() {
  char Unused[64 << 10];
  explicit_bzero(Unused, sizeof Unused);
}

/// Returns the last entry of the list at an address, or 0 if none is there.
unsigned lastResumePoint(const char *Address) {
  ResumeList List;
  memcpy(&List, Address, sizeof List);
  if (List.FirstInline != FirstResumePoint || List.Size < 2 ||
      List.Size > List.Capacity || List.Capacity > 64)
    return 0;
  auto *Entries = reinterpret_cast<const char *>(List.Entries);
  bool IsInline = Entries == Address + offsetof(ResumeList, FirstInline);
  bool IsOnHeap = Entries > &_end && Entries < static_cast<char *>(sbrk(0)) &&
                  List.Entries + List.Size <= sbrk(0);
  return IsInline || IsOnHeap ? List.Entries[List.Size - 1] : 0;
}

} // namespace

[[gnu::noinline]] bool watchingRules(const GIMatchTableExecutor &Executor,
                                     function_ref<bool()> Visit) {
  const uint8_t *Table = (Executor.*&ExposedExecutor::getMatchTable)();
  if (Table[0] != GIM_SwitchOpcode)
    return Visit();
  // After the opcode come an instruction's number and two bounds.
  memcpy(&FirstResumePoint, Table + 6, sizeof FirstResumePoint);
  clearUnusedStack();
  VisitFrame = static_cast<const char *>(__builtin_frame_address(0));
  bool Result = Visit();
  VisitFrame = nullptr;
  return Result;
}

[[gnu::noinline]] void noteRule() {
  if (!VisitFrame)
    return;
  auto *Innermost = static_cast<const char *>(__builtin_frame_address(0));
  RuleEnd = 0;
  for (const char *At = VisitFrame - sizeof(ResumeList);
       At > Innermost && !RuleEnd; At -= alignof(ResumeList))
    RuleEnd = lastResumePoint(At);
}

unsigned takeRule() { return std::exchange(RuleEnd, 0); }

} // namespace probe
