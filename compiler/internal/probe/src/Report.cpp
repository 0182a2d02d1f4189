#include "Report.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"
#include <unistd.h>

using namespace llvm;

namespace probe {

static raw_ostream &report() {
  static raw_fd_ostream Stream(ReportDescriptor, /*shouldClose=*/false);
  return Stream;
}

Event::Event(Tag T) { report() << static_cast<char>(T); }

Event &Event::operator<<(uint64_t Number) {
  encodeULEB128(Number, report());
  return *this;
}

Event &Event::operator<<(StringRef Text) {
  *this << Text.size();
  report() << Text;
  return *this;
}

static bool IsDetailed;

bool isDetailed() { return IsDetailed; }

void enableDetails() { IsDetailed = true; }

void flushReport() { report().flush(); }

void leave(int ExitCode) {
  flushReport();
  outs().flush();
  _exit(ExitCode);
}

} // namespace probe
