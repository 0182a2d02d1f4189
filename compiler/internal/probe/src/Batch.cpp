#include "Batch.h"
#include "Confine.h"
#include "Jobs.h"
#include "Report.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"
#include <csetjmp>
#include <ctime>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

using namespace llvm;

namespace probe {
namespace {

/// A batch starts no compile after this much CPU time, so that results flow
/// and others get the worker.
constexpr clock_t Turn = CLOCKS_PER_SEC / 2;

bool IsBatch;
jmp_buf AfterCompile;

/// At the lowest priority, time on the clock says little about a compile.
void limitCPUTime(uint64_t Microseconds) {
  itimerval Timer = {};
  Timer.it_value.tv_sec = Microseconds / 1000000;
  Timer.it_value.tv_usec = Microseconds % 1000000;
  setitimer(ITIMER_PROF, &Timer, nullptr);
}

template <class Option> Option &option(StringRef Name) {
  return *static_cast<Option *>(cl::getRegisteredOptions().lookup(Name));
}

/// Memory that goes back to the kernel is slow to get again.
void keepFreedMemory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

void compileOrAbandon() {
  const void *Stack = SavePrettyStackState();
  lseek(STDIN_FILENO, 0, SEEK_SET);
  if (setjmp(AfterCompile) == 0)
    compile();
  RestorePrettyStackState(Stack);
  forgetStages();
  forgetPasses();
}

/// Only these two options ever change: LLVM keeps others, such as the choice of
/// register allocator, from a process's first compile.
void compileWith(StringRef Change) {
  if (!Change.starts_with("+") && !Change.starts_with("-")) {
    option<cl::opt<std::string>>("mcpu").setValue(Change.str());
    return compileOrAbandon();
  }
  auto &Features = option<cl::list<std::string>>("mattr");
  Features.push_back(Change.str());
  compileOrAbandon();
  Features.erase(Features.end() - 1);
}

} // namespace

bool isBatch() { return IsBatch; }

void resumeBatchAfter(StringRef FatalError) {
  // These are common, and leave nothing half done but the compile's own
  // objects.
  if (IsBatch && (FatalError.starts_with_insensitive("cannot select") ||
                  FatalError.starts_with("unable to legalize")))
    longjmp(AfterCompile, 1);
}

void lowerPriority() { setpriority(PRIO_PROCESS, 0, 19); }

void scan(StringRef Job) {
  SmallVector<StringRef> Words;
  Job.split(Words, ' ');
  uint64_t Limit;
  if (Words[1].getAsInteger(10, Limit))
    leave(BadRequest);
  IsBatch = Words.size() > 2;
  if (!IsBatch) {
    limitCPUTime(Limit);
    compile();
  }
  keepFreedMemory();
  for (StringRef Change : drop_begin(Words, 2)) {
    limitCPUTime(Limit);
    compileWith(Change);
    outs().flush();
    const bool IsLast = Change.end() == Job.end() || clock() > Turn;
    Event(Tag::TrialEnd) << outs().tell() << IsLast;
    if (IsLast)
      break;
  }
  leave(0);
}

} // namespace probe
