// The fork server. It takes jobs from the socket that is its stdin, runs each
// in a child of its own, and exits when that socket closes.
#include "Batch.h"
#include "Confine.h"
#include "Fingerprints.h"
#include "Jobs.h"
#include "Report.h"
#include "Why.h"
#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <malloc.h>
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

[[noreturn]] void runChild(const Descriptors &Job, pid_t Server) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Server)
    _exit(BadRequest);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);

  // The words are the job, the two limits and llc's argv, each ended by a NUL.
  std::string Text = readFile(Job[Request]);
  std::vector<const char *> Words;
  for (size_t At = 0; At < Text.size(); At += strlen(&Text[At]) + 1)
    Words.push_back(&Text[At]);
  if (Words.size() < 4)
    _exit(BadRequest);

  for (int Number : {Source, Stdout, Stderr, Report})
    dup2(Job[Number], Number);
  for (int Descriptor : Job)
    close(Descriptor);
  for (auto &[Pid, Sibling] : Children)
    close(Sibling.Status);

  if (!openReport())
    _exit(BadRequest);

  const bool IsScan = llvm::StringRef(Words[0]).starts_with("scan ");
  if (IsScan)
    lowerPriority();
  confine(strtoull(Words[1], nullptr, 10), strtoull(Words[2], nullptr, 10));
  parseOptions(Words.size() - 3, &Words[3]);
  readExperiment(Words[0]);
  if (IsScan)
    scan(Words[0]);
  if (strcmp(Words[0], "subtarget") == 0)
    describeSubtarget();
  if (strcmp(Words[0], "detailed") == 0)
    enableDetails();
  if (strcmp(Words[0], "print-all") == 0)
    distrustFingerprints();
  compile();
  leave(0);
}

bool receive(Descriptors &Job) {
  char Byte;
  iovec Data = {&Byte, 1};
  alignas(cmsghdr) char Rights[CMSG_SPACE(sizeof Job)];
  msghdr Message = {};
  Message.msg_iov = &Data;
  Message.msg_iovlen = 1;
  Message.msg_control = Rights;
  Message.msg_controllen = sizeof Rights;
  if (recvmsg(STDIN_FILENO, &Message, 0) <= 0)
    return false;
  cmsghdr *Header = CMSG_FIRSTHDR(&Message);
  if (!Header || Header->cmsg_len != CMSG_LEN(sizeof Job))
    return false;
  memcpy(Job.data(), CMSG_DATA(Header), sizeof Job);
  return true;
}

void start(const Descriptors &Job) {
  pid_t Server = getpid();
  pid_t Pid = fork();
  if (Pid == 0)
    runChild(Job, Server);
  for (int Number : {Source, Stdout, Stderr, Report, Request})
    close(Job[Number]);
  if (Pid < 0)
    close(Job[Status]);
  else
    Children[Pid] = {Job[Status]};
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

/// Once a large block is freed, glibc puts later ones in the heap, where the
/// holes that they leave stay in memory.
void keepLargeBlocksApart() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 512 << 10);
  mallopt(M_TRIM_THRESHOLD, 4 << 20); // which the line above would fix too low
#endif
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

  keepLargeBlocksApart();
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
      Descriptors Job;
      if (!receive(Job))
        _exit(0);
      start(Job);
    }
  }
}
