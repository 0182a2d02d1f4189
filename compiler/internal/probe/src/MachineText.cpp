#include "MachineText.h"
#include "Fingerprints.h"
#include "Hooks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineConstantPool.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace probe {
namespace {

/// Where an instruction is in its block's text.
struct PrintedInstruction {
  Fingerprint Key;
  uint32_t Begin, End;

  bool operator<(const PrintedInstruction &Other) const {
    return Key < Other.Key;
  }
};

struct PrintedBlock {
  Fingerprint Key;
  std::vector<char> Text; // which stays where it is when the block moves
  XXH128_hash_t Hash;
  std::vector<PrintedInstruction> Instructions; // sorted
};

/// Prints a block anew, and copies the instructions that it had before.
class Reprint : public raw_ostream {
public:
  explicit Reprint(const PrintedBlock &Old) : Old(Old) {
    SetBuffer(Buffer, sizeof Buffer); // Appending each token costs more.
    New.Text.reserve(Old.Text.size() + Old.Text.size() / 8);
    New.Instructions.reserve(Old.Instructions.size());
  }

  void addInstruction(const MachineInstr &MI, function_ref<void()> Print) {
    PrintedInstruction Now = {fingerprint(MI), uint32_t(tell())};
    auto Was = lower_bound(Old.Instructions, Now);
    if (Was != Old.Instructions.end() && Was->Key == Now.Key)
      write(Old.Text.data() + Was->Begin, Was->End - Was->Begin);
    else
      Print();
    Now.End = tell();
    New.Instructions.push_back(Now);
  }

  PrintedBlock take(Fingerprint Key) {
    flush();
    New.Key = Key;
    New.Hash = hashOf({New.Text.data(), New.Text.size()});
    sort(New.Instructions);
    return std::move(New);
  }

private:
  void write_impl(const char *Data, size_t Size) override {
    New.Text.insert(New.Text.end(), Data, Data + Size);
  }
  uint64_t current_pos() const override { return New.Text.size(); }

  const PrintedBlock &Old;
  PrintedBlock New;
  char Buffer[4096];
};

/// LLVM reuses addresses, so this grows no larger than the function does.
DenseMap<const MachineBasicBlock *, PrintedBlock> Blocks;
Reprint *Reprinting;

const PrintedBlock &printed(const MachineBasicBlock &Block,
                            ModuleSlotTracker &Numbers) {
  PrintedBlock &Known = Blocks[&Block];
  if (Fingerprint Now = fingerprint(Block); Now != Known.Key) {
    Reprint To(Known);
    SaveAndRestore Watching(Reprinting, &To);
    Block.print(To << '\n', Numbers, /*Indexes=*/nullptr,
                /*IsStandalone=*/true);
    Known = To.take(Now);
  }
  return Known;
}

void printHead(const MachineFunction &MF, raw_ostream &OS) {
  OS << "# Machine code for function " << MF.getName() << ": ";
  MF.getProperties().print(OS);
  OS << '\n';
  MF.getFrameInfo().print(MF, OS);
  if (const MachineJumpTableInfo *Tables = MF.getJumpTableInfo())
    Tables->print(OS);
  MF.getConstantPool()->print(OS);

  const MachineRegisterInfo &Registers = MF.getRegInfo();
  if (!Registers.livein_empty()) {
    const TargetRegisterInfo *Names = Registers.getTargetRegisterInfo();
    OS << "Function Live Ins: ";
    interleaveComma(Registers.liveins(), OS, [&](auto LiveIn) {
      OS << printReg(LiveIn.first, Names);
      if (LiveIn.second)
        OS << " in " << printReg(LiveIn.second, Names);
    });
    OS << '\n';
  }
}

} // namespace

PROBE_WRAP("_ZNK4llvm12MachineInstr5printERNS_11raw_ostreamERNS_"
           "17ModuleSlotTrackerEbbbbPKNS_15TargetInstrInfoE",
           void, PrintInstruction, const MachineInstr *MI, raw_ostream &OS,
           ModuleSlotTracker &Numbers, bool IsStandalone, bool SkipOperands,
           bool SkipLocation, bool AddNewLine, const TargetInstrInfo *Info) {
  auto Print = [&] {
    realPrintInstruction(MI, OS, Numbers, IsStandalone, SkipOperands,
                         SkipLocation, AddNewLine, Info);
  };
  if (&OS == Reprinting)
    Reprinting->addInstruction(*MI, Print);
  else
    Print();
}

Passage printMachineFunction(const MachineFunction &MF,
                             ModuleSlotTracker &Numbers) {
  static SmallString<512> Head, Tail;
  Head.clear();
  raw_svector_ostream OS(Head);
  printHead(MF, OS);
  Tail.assign({"\n# End machine code for function ", MF.getName(), ".\n"});

  Passage Text;
  Text.add(Head);
  for (const MachineBasicBlock &Block : MF) {
    const PrintedBlock &P = printed(Block, Numbers);
    Text.add({P.Text.data(), P.Text.size()}, P.Hash);
  }
  Text.add(Tail);
  return Text;
}

void forgetMachineText() { Blocks.clear(); }

} // namespace probe
