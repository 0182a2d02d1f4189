// The fork server. It takes jobs from the socket that is its stdin, runs each
// in a child of its own, and exits when that socket closes.
#include "Batch.h"
#include "Confine.h"
#include "Features.h"
#include "Job.h"
#include "Report.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <poll.h>
#include <string>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

using namespace probe;

namespace {

/// The descriptors that come with a job. The first four become the child's
/// descriptors of the same number.
enum Slot { Source, Stdout, Stderr, Report, Request, Status, SlotCount };
static_assert(Report == ReportDescriptor);
using Descriptors = std::array<int, SlotCount>;

/// A job's status socket carries this until the wait status, so that its client
/// can tell a slow child from a server that hangs.
constexpr int32_t StillRunning = -1;
constexpr int HeartbeatMilliseconds = 250;

struct Child {
  int Status;
  bool Killed = false;
};

std::map<pid_t, Child> Children;

std::string readFile(int Descriptor) {
  struct stat Info;
  if (fstat(Descriptor, &Info) != 0)
    _exit(BadRequest);
  std::string Text(Info.st_size, '\0');
  if (pread(Descriptor, Text.data(), Text.size(), 0) != Info.st_size)
    _exit(BadRequest);
  return Text;
}

[[noreturn]] void runChild(const Descriptors &Files, pid_t Server) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Server)
    _exit(BadRequest);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);

  readJob(readFile(Files[Request]));
  for (int Number : {Source, Stdout, Stderr, Report})
    dup2(Files[Number], Number);
  for (int Descriptor : Files)
    close(Descriptor);
  for (auto &[Pid, Sibling] : Children)
    close(Sibling.Status);

  if (!openReport())
    _exit(BadRequest);

  for (const char *const *Hook = probeUnmatchedHooks; *Hook; Hook += 2)
    Event(Tag::UnmatchedHook) << Hook[0] << Hook[1];

  if (job().CPUMicroseconds)
    lowerPriority();
  confine(job().MemoryLimit, job().OutputLimit);
  parseOptions();
  if (job().DescribesSubtarget)
    describeSubtarget();
  if (!job().Batch.empty())
    runBatch();
  limitCPUTime();
  compile();
  leave(0);
}

bool receive(Descriptors &Files) {
  char Byte;
  iovec Data = {&Byte, 1};
  alignas(cmsghdr) char Rights[CMSG_SPACE(sizeof Files)];
  msghdr Message = {};
  Message.msg_iov = &Data;
  Message.msg_iovlen = 1;
  Message.msg_control = Rights;
  Message.msg_controllen = sizeof Rights;
  if (recvmsg(STDIN_FILENO, &Message, 0) <= 0)
    return false;
  cmsghdr *Header = CMSG_FIRSTHDR(&Message);
  if (!Header || Header->cmsg_len != CMSG_LEN(sizeof Files))
    return false;
  memcpy(Files.data(), CMSG_DATA(Header), sizeof Files);
  return true;
}

void start(const Descriptors &Files) {
  pid_t Server = getpid();
  pid_t Pid = fork();
  if (Pid == 0)
    runChild(Files, Server);
  for (int Number : {Source, Stdout, Stderr, Report, Request})
    close(Files[Number]);
  if (Pid < 0)
    close(Files[Status]);
  else
    Children[Pid] = {Files[Status]};
}

void tell(int Socket, int32_t Status) {
  send(Socket, &Status, sizeof Status, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void reap(int Signals) {
  signalfd_siginfo Info;
  if (read(Signals, &Info, sizeof Info) < 0)
    return;
  int32_t WaitStatus;
  for (pid_t Pid; (Pid = waitpid(-1, &WaitStatus, WNOHANG)) > 0;) {
    int Socket = Children[Pid].Status;
    tell(Socket, WaitStatus);
    close(Socket);
    Children.erase(Pid);
  }
}

} // namespace

int main() {
  sigset_t ChildEnded;
  sigemptyset(&ChildEnded);
  sigaddset(&ChildEnded, SIGCHLD);
  sigprocmask(SIG_BLOCK, &ChildEnded, nullptr);
  // Holding this number keeps a job's descriptors clear of their new places,
  // and leaves a child nothing of the server's.
  dup2(signalfd(-1, &ChildEnded, 0), ReportDescriptor);
  const int Signals = ReportDescriptor;

  initializeLLVM();

  for (;;) {
    std::vector<pollfd> Watched = {{STDIN_FILENO, POLLIN, 0},
                                   {Signals, POLLIN, 0}};
    for (auto &[Pid, Running] : Children) {
      Watched.push_back({Running.Killed ? -1 : Running.Status, POLLIN, 0});
      tell(Running.Status, StillRunning);
    }
    if (poll(Watched.data(), Watched.size(),
             Children.empty() ? -1 : HeartbeatMilliseconds) < 0)
      continue;

    // A client cancels a job by shutting its end of the status socket.
    const pollfd *Next = Watched.data() + 2;
    for (auto &[Pid, Running] : Children)
      if (Next++->revents) {
        kill(Pid, SIGKILL);
        Running.Killed = true;
      }
    if (Watched[1].revents)
      reap(Signals);
    if (Watched[0].revents) {
      Descriptors Files;
      if (!receive(Files))
        _exit(0);
      start(Files);
    }
  }
}
