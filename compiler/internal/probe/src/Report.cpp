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

/// Has Write put at most so many bytes at the report's end, and say how many.
template <class Writer> static void appendToReport(size_t Most, Writer Write) {
  uint64_t Size = ReportedSize->load(std::memory_order_relaxed);
  if (Most > ReportCapacity - Size)
    raise(SIGXFSZ); // as too much on stdout or stderr does
  Size += Write(reinterpret_cast<uint8_t *>(Reported + Size));
  ReportedSize->store(Size, std::memory_order_release);
}

Event::Event(Tag T) {
  ++Unfinished;
  appendToReport(1, [&](uint8_t *End) {
    *End = uint8_t(T);
    return 1;
  });
}

Event &Event::operator<<(uint64_t Number) {
  appendToReport(10, [&](uint8_t *End) { return encodeULEB128(Number, End); });
  return *this;
}

Event &Event::operator<<(StringRef Text) {
  *this << Text.size();
  if (!Text.empty())
    appendToReport(Text.size(), [&](uint8_t *End) {
      memcpy(End, Text.data(), Text.size());
      return Text.size();
    });
  return *this;
}

void leave(int ExitCode) {
  outs().flush();
  _exit(ExitCode);
}

} // namespace probe
