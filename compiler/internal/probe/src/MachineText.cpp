#include "MachineText.h"
#include "Fingerprints.h"
#include "Hooks.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace probe {
namespace {

/// LLVM reuses addresses, so these grow no larger than the function does.
using Printed = std::pair<Fingerprint, std::string>;
DenseMap<const MachineBasicBlock *, Printed> Blocks;
DenseMap<const MachineInstr *, Printed> Instructions;
bool IsPrintingBlock;

} // namespace

PROBE_WRAP("_ZNK4llvm12MachineInstr5printERNS_11raw_ostreamERNS_"
           "17ModuleSlotTrackerEbbbbPKNS_15TargetInstrInfoE",
           void, PrintInstruction, const MachineInstr *MI, raw_ostream &OS,
           ModuleSlotTracker &Numbers, bool IsStandalone, bool SkipOperands,
           bool SkipLocation, bool AddNewLine, const TargetInstrInfo *Info) {
  auto Print = [&](raw_ostream &To) {
    realPrintInstruction(MI, To, Numbers, IsStandalone, SkipOperands,
                         SkipLocation, AddNewLine, Info);
  };
  if (!IsPrintingBlock)
    return Print(OS);
  auto &[Was, Text] = Instructions[MI];
  if (Fingerprint Now = fingerprint(*MI); Now != std::exchange(Was, Now)) {
    static std::string Line;
    static raw_string_ostream Buffered(Line);
    if (!Buffered.GetBufferSize())
      Buffered.SetBufferSize(4096); // Appending each token costs more.
    Line.clear();
    Print(Buffered);
    Buffered.flush();
    Text = Line;
  }
  OS << Text;
}

void printBlock(const MachineBasicBlock &Block, ModuleSlotTracker &Numbers,
                raw_ostream &OS) {
  auto &[Was, Text] = Blocks[&Block];
  if (Fingerprint Now = fingerprint(Block); Now != std::exchange(Was, Now)) {
    Text.clear();
    raw_string_ostream To(Text);
    SaveAndRestore Printing(IsPrintingBlock, true);
    Block.print(To, Numbers, /*Indexes=*/nullptr, /*IsStandalone=*/true);
  }
  OS << Text;
}

void forgetMachineText() {
  Blocks.clear();
  Instructions.clear();
}

} // namespace probe
