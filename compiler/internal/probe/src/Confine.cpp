// What a child gives up before it reads a job. It needs nothing but memory and
// the descriptors that it has.
#include "Confine.h"
#include "Attempt.h"
#include "Report.h"
#include "Stacks.h"
#include "llvm/Support/ErrorHandling.h"
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <new>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <vector>

namespace probe {
namespace {

constexpr rlim_t StackSize = 8 << 20;
uintptr_t StackTop;

void limit(decltype(RLIMIT_DATA) Resource, rlim_t Most) {
  rlimit Now;
  getrlimit(Resource, &Now);
  Now.rlim_cur = Now.rlim_max = std::min(Most, Now.rlim_max);
  if (setrlimit(Resource, &Now) != 0)
    _exit(BadRequest);
}

/// Tells a full stack from other faults, which stay crashes.
void watchStack() {
  static char Spare[64 << 10];
  StackTop = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  stack_t Alternate = {Spare, 0, sizeof Spare};
  sigaltstack(&Alternate, nullptr);
  struct sigaction Action = {};
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  Action.sa_sigaction = [](int Signal, siginfo_t *Info, void *) {
    abandonAttempt(Signal);
    constexpr uintptr_t LargestFrame = 1 << 20;
    uintptr_t Depth = StackTop - reinterpret_cast<uintptr_t>(Info->si_addr);
    reportStop();
    if (Depth < StackSize + LargestFrame)
      _exit(OutOfStack);
    raise(Signal);
  };
  sigaction(SIGSEGV, &Action, nullptr);
}

/// Every call that takes a path fails alike, so none shows what exists. The
/// sandbox's own filter has already refused calls of other architectures.
void allowOnlyComputing() {
  std::vector<sock_filter> Filter;
  const sock_filter LoadNumber =
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
  const sock_filter Allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
  const sock_filter Deny = BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EACCES);
  auto Unless = [](uint32_t Value, uint8_t Skip) {
    return sock_filter BPF_JUMP(BPF_JMP | BPF_JEQ, Value, 0, Skip);
  };
  auto AllowWith = [&](uint32_t Call, uint32_t Argument, uint32_t Value) {
    uint32_t LowHalf = offsetof(seccomp_data, args) + 8 * Argument +
                       (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0);
    Filter.insert(Filter.end(),
                  {Unless(Call, 4), BPF_STMT(BPF_LD | BPF_W | BPF_ABS, LowHalf),
                   Unless(Value, 1), Allow, Deny});
  };

  Filter.push_back(LoadNumber);
  for (uint32_t Call :
       {SYS_read,         SYS_write,           SYS_pread64,
        SYS_pwrite64,     SYS_writev,          SYS_lseek,
        SYS_fstat,        SYS_close,           SYS_brk,
        SYS_mmap,         SYS_munmap,          SYS_mremap,
        SYS_mprotect,     SYS_madvise,         SYS_futex,
        SYS_getpid,       SYS_gettid,          SYS_getrandom,
        SYS_getrusage,    SYS_clock_gettime,   SYS_gettimeofday,
        SYS_setitimer,    SYS_rt_sigaction,    SYS_rt_sigprocmask,
        SYS_rt_sigreturn, SYS_restart_syscall, SYS_exit,
        SYS_exit_group})
    Filter.insert(Filter.end(), {Unless(Call, 1), Allow});
  AllowWith(SYS_newfstatat, 3, AT_EMPTY_PATH); // glibc's fstat
  AllowWith(SYS_tgkill, 0, getpid());          // abort
  Filter.push_back(Deny);

  sock_fprog Program = {static_cast<unsigned short>(Filter.size()),
                        Filter.data()};
  if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Program) != 0)
    _exit(BadRequest);
}

} // namespace

void confine(rlim_t Memory, rlim_t Output) {
  limit(RLIMIT_DATA, Memory);
  limit(RLIMIT_FSIZE, Output);
  limit(RLIMIT_STACK, StackSize);
  std::set_new_handler([] { leave(OutOfMemory); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { leave(OutOfMemory); });
  watchStack();
  reportCrashes();
  allowOnlyComputing();
}

} // namespace probe
