// What the probe keeps about one of the functions that the job wants. Other
// functions have no observer, and every hook passes them straight on to LLVM.
#ifndef PROBE_OBSERVER_H
#define PROBE_OBSERVER_H

#include "Fingerprints.h"
#include "Instructions.h"
#include "MachineInstrs.h"
#include "TextChange.h"

#include <memory>

namespace probe {

/// The part of an observer that rewrites and lineage need.
struct Lineage {
  explicit Lineage(unsigned Function)
      : Instructions(Function), MachineInstrs(Function) {}

  InstructionTracker Instructions;
  MachineInstrTracker MachineInstrs;
};

class Observer {
public:
  explicit Observer(unsigned Function);

  /// Null unless the job is detailed.
  const std::unique_ptr<Lineage> Details;

  /// Reports the function as a pass has left it. MF is its machine code, if it
  /// has any.
  void reportText(llvm::Function &F, const llvm::MachineFunction *MF);

  /// Has the next text count as changed.
  void forgetText() { Reported = {}; }

  /// Reports the text and the live ranges that Job::PressureAfter asks for.
  void reportPressure(llvm::Function &F, const llvm::MachineFunction &MF);

private:
  bool mayPrintDifferently(const llvm::Function &F);
  TextChange changedText(const llvm::Function &F,
                         const llvm::MachineFunction *MF);

  const unsigned Function;
  Fingerprint Reported;           // of its latest text
  Fingerprint Printed, PrintedIn; // of the IR in that, and of its module
  bool IsMachine = false;
};

/// Call this when a pass may have changed the module outside one function.
void outdateModule();

/// These return null for a function that is not wanted, and the second also if
/// the job is not detailed.
Observer *observerOf(const llvm::Function &F);
Lineage *lineageOf(const llvm::Function &F);

} // namespace probe

#endif
