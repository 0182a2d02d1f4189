#include "Report.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"
#include <atomic>
#include <csignal>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace probe {

/// The report's file is shared memory: a count, and then that many bytes. So a
/// crash or a kill loses nothing, and that takes no system call for each pass.
static std::atomic<uint64_t> *ReportedSize;
static char *Reported;
static uint64_t ReportCapacity;

bool openReport() {
  struct stat File;
  if (fstat(ReportDescriptor, &File) != 0)
    return false;
  void *Memory = mmap(nullptr, File.st_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                      ReportDescriptor, 0);
  if (Memory == MAP_FAILED)
    return false;
  ReportedSize = static_cast<std::atomic<uint64_t> *>(Memory);
  Reported = reinterpret_cast<char *>(ReportedSize + 1);
  ReportCapacity = File.st_size - sizeof *ReportedSize;
  return true;
}

static void appendToReport(const void *Bytes, size_t Count) {
  uint64_t Size = ReportedSize->load(std::memory_order_relaxed);
  if (Count > ReportCapacity - Size)
    raise(SIGXFSZ); // as too much on stdout or stderr does
  memcpy(Reported + Size, Bytes, Count);
  ReportedSize->store(Size + Count, std::memory_order_release);
}

Event::Event(Tag T) { appendToReport(&T, 1); }

Event &Event::operator<<(uint64_t Number) {
  uint8_t Bytes[10];
  appendToReport(Bytes, encodeULEB128(Number, Bytes));
  return *this;
}

Event &Event::operator<<(StringRef Text) {
  *this << Text.size();
  if (!Text.empty())
    appendToReport(Text.data(), Text.size());
  return *this;
}

static bool IsDetailed;

bool isDetailed() { return IsDetailed; }

void enableDetails() { IsDetailed = true; }

void leave(int ExitCode) {
  outs().flush();
  _exit(ExitCode);
}

} // namespace probe
