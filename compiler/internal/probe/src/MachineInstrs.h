// Gives machine instructions lasting ids, and reports how passes make, place
// and erase them.
#ifndef PROBE_MACHINEINSTRS_H
#define PROBE_MACHINEINSTRS_H

#include "Stacks.h"
#include <vector>

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace probe {

/// The machine instructions of one function.
class MachineInstrTracker {
public:
  explicit MachineInstrTracker(unsigned Function) : Function(Function) {}

  /// Original is what MI is a clone of, or null.
  void created(const llvm::MachineInstr &MI,
               const llvm::MachineInstr *Original);
  void inserted(const llvm::MachineInstr &MI);
  void removing(const llvm::MachineInstr &MI);
  void changingOpcode(const llvm::MachineInstr &MI);
  void changingOperand(const llvm::MachineInstr &MI);
  void moving(const llvm::MachineInstr &MI);

  /// Reports which code did what since this was last called.
  void reportActions() { Actions.report(); }

  /// Notes where the latest instruction was inserted. Call this before a pass,
  /// which may free it unseen.
  void settleInsertion();

  /// Reports the ids for the text that was just reported, and the journal of
  /// what was done since the text before.
  void report(const llvm::MachineFunction &MF, bool TextChanged);

private:
  enum MutationKind { Cloned, Inserted, Removed, OpcodeChanged };

  /// The place is the one that the instruction had at that moment.
  struct Mutation {
    MutationKind Kind;
    unsigned ID;
    unsigned Original = 0;
    unsigned Previous = 0, Next = 0, BlockPlusOne = 0;
    bool IsBranch = false;
  };

  void record(MutationKind Kind, const llvm::MachineInstr &MI);
  void note(ActionKind Kind, const llvm::MachineInstr &MI);

  const unsigned Function;
  unsigned Count = 0;
  unsigned CountBeforePass = 0;
  ActionLog Actions;
  const llvm::MachineInstr *Leaving = nullptr; // its operands leave after it
  std::vector<unsigned> Reported;
  std::vector<Mutation> Journal;

  /// LLVM announces an insertion before it links the instruction to its
  /// neighbours, so its place is read at the next event.
  const llvm::MachineInstr *Unsettled = nullptr;
};

/// Returns null unless the job wants the function's lineage.
MachineInstrTracker *trackerOf(const llvm::MachineFunction &MF);

/// Counts from 1 in each tracked function. Null has 0.
unsigned machineID(const llvm::MachineInstr *MI);

} // namespace probe

#endif
