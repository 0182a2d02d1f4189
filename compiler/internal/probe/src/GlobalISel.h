// Reports each step of GlobalISel's combiners, legalizer and selector. They
// do nothing unless beginSteps was given a function.
#ifndef PROBE_GLOBALISEL_H
#define PROBE_GLOBALISEL_H

#include "Stacks.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace probe {

/// Brackets a pass. Steps are recorded only if it is one that has them.
void beginSteps(llvm::StringRef Pass, const llvm::MachineFunction *MF);
void endSteps();

/// Whether the pass that is running is one of those.
bool hasVisits();
std::optional<StepUnderWay> machineStepUnderWay();

/// Tell the step under way, if any, what is happening to an instruction.
void stepPlaces(const llvm::MachineInstr &MI);
void stepChanges(const llvm::MachineInstr &MI);
void stepRemoves(const llvm::MachineInstr &MI);

} // namespace probe

#endif
