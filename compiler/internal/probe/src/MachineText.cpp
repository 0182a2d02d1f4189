#include "MachineText.h"
#include "Fingerprints.h"
#include "Hooks.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace probe {
namespace {

DenseMap<const MachineBasicBlock *, std::pair<Fingerprint, std::string>> Blocks;
DenseMap<Fingerprint, StringRef> Instructions;
BumpPtrAllocator InstructionTexts;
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
  StringRef &Text = Instructions[fingerprint(*MI)];
  if (Text.empty()) {
    static std::string Line;
    static raw_string_ostream Buffered(Line);
    if (!Buffered.GetBufferSize())
      Buffered.SetBufferSize(4096); // Appending each token costs more.
    Line.clear();
    Print(Buffered);
    Buffered.flush();
    Text = StringRef(Line).copy(InstructionTexts);
  }
  OS << Text;
}

void printBlock(const MachineBasicBlock &Block, ModuleSlotTracker &Numbers,
                raw_ostream &OS) {
  auto &[Printed, Text] = Blocks[&Block];
  if (Fingerprint Now = fingerprint(Block); Now != Printed) {
    Printed = Now;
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
  InstructionTexts.Reset();
}

} // namespace probe
