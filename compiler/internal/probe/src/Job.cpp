#include "Job.h"
#include "Confine.h"

#include "llvm/Support/LEB128.h"

#include <unistd.h>

using namespace llvm;

namespace probe {
namespace {

Job TheJob;

/// Reads fields that are encoded as those of a report are.
class RequestReader {
  StringRef Rest;

public:
  explicit RequestReader(StringRef Request) : Rest(Request) {}

  uint64_t number() {
    unsigned Size;
    const char *Error = nullptr;
    uint64_t Number =
        decodeULEB128(Rest.bytes_begin(), &Size, Rest.bytes_end(), &Error);
    if (Error)
      _exit(BadRequest);
    Rest = Rest.drop_front(Size);
    return Number;
  }

  std::string text() {
    uint64_t Size = number();
    if (Size > Rest.size())
      _exit(BadRequest);
    return std::exchange(Rest, Rest.drop_front(Size)).take_front(Size).str();
  }

  std::vector<std::string> texts() {
    std::vector<std::string> Texts(number());
    for (std::string &Text : Texts)
      Text = text();
    return Texts;
  }
};

Experiment readExperiment(RequestReader &In) {
  Experiment E;
  E.Index = In.number();
  E.Function = In.text();
  E.Alone = In.number();
  E.Unpinned = In.number();
  E.Step = In.number();
  E.Predicates.resize(In.number());
  for (unsigned &Predicate : E.Predicates)
    Predicate = In.number();
  if (In.number())
    E.Node = In.number();
  E.Candidates.resize(In.number());
  for (Candidate &C : E.Candidates)
    C = {In.text(), In.text()};
  return E;
}

} // namespace

void readJob(StringRef Request) {
  RequestReader In(Request);
  Job &J = TheJob;
  J.MemoryLimit = In.number();
  J.OutputLimit = In.number();
  J.CPUMicroseconds = In.number();
  J.Flags = In.texts();
  J.DescribesSubtarget = In.number();
  J.WantsAll = In.number();
  J.OrFirst = In.number();
  for (const std::string &Name : In.texts())
    J.Wanted.insert(Name);
  J.Detailed = In.number();
  J.PrintsAfterEveryPass = In.number();
  J.WithoutReasons = In.number();
  J.SchedulesOnly = In.number();
  J.PressureAfter = In.text();
  J.Batch = In.texts();
  if (In.number())
    J.Experiment = readExperiment(In);
}

const Job &job() { return TheJob; }

} // namespace probe
