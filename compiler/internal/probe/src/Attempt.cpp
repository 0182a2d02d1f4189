#include "Attempt.h"

#include <csetjmp>
#include <csignal>

namespace probe {

static sigjmp_buf *AttemptStart;

/// The handlers reset themselves when they run, so these put them back.
static struct sigaction CrashHandlers[NSIG];

static bool saveCrashHandlers() {
  for (int Signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
    sigaction(Signal, nullptr, &CrashHandlers[Signal]);
  return true;
}

bool attempt(llvm::function_ref<void()> Ask) {
  [[maybe_unused]] static const bool AreSaved = saveCrashHandlers();
  sigjmp_buf Start;
  sigjmp_buf *const Outer = AttemptStart;
  // To save the signal mask would take a system call each time.
  if (sigsetjmp(Start, /*savemask=*/0)) {
    AttemptStart = Outer;
    return false;
  }
  AttemptStart = &Start;
  Ask();
  AttemptStart = Outer;
  return true;
}

void abandonAttempt(int Signal) {
  if (!AttemptStart)
    return;
  sigaction(Signal, &CrashHandlers[Signal], nullptr);
  sigset_t Blocked;
  sigemptyset(&Blocked);
  sigaddset(&Blocked, Signal);
  sigprocmask(SIG_UNBLOCK, &Blocked, nullptr);
  siglongjmp(*AttemptStart, 1);
}

} // namespace probe
