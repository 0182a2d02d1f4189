#include "Batch.h"

#include "Job.h"
#include "Report.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"
#include <csetjmp>
#include <ctime>

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

using namespace llvm;

namespace probe {
namespace {

/// A batch starts no compile after this much CPU time, so that results flow
/// and others get the worker.
constexpr clock_t Turn = CLOCKS_PER_SEC / 2;

jmp_buf AfterCompile;

template <class Option> Option &option(StringRef Name) {
  return *static_cast<Option *>(cl::getRegisteredOptions().lookup(Name));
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

void resumeBatchAfter(StringRef FatalError) {
  // These are common, and leave nothing half done but the compile's own
  // objects.
  if (!job().Batch.empty() &&
      (FatalError.starts_with_insensitive("cannot select") ||
       FatalError.starts_with("unable to legalize")))
    longjmp(AfterCompile, 1);
}

void lowerPriority() { setpriority(PRIO_PROCESS, 0, 19); }

void limitCPUTime() {
  itimerval Timer = {};
  Timer.it_value.tv_sec = job().CPUMicroseconds / 1000000;
  Timer.it_value.tv_usec = job().CPUMicroseconds % 1000000;
  setitimer(ITIMER_PROF, &Timer, nullptr);
}

void runBatch() {
  for (const std::string &Change : job().Batch) {
    limitCPUTime();
    compileWith(Change);
    outs().flush();
    const bool IsLast = &Change == &job().Batch.back() || clock() > Turn;
    Event(Tag::TrialEnd) << outs().tell() << IsLast;
    if (IsLast)
      break;
  }
  leave(0);
}

} // namespace probe
