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
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace probe {
namespace {

Fingerprint hashOf(ArrayRef<uint64_t> Hashes) {
  XXH128_hash_t Hash =
      xxh3_128bits(ArrayRef(reinterpret_cast<const uint8_t *>(Hashes.begin()),
                            reinterpret_cast<const uint8_t *>(Hashes.end())));
  return {Hash.low64, Hash.high64};
}

/// An instruction with what comes before it, such as its indentation.
struct PrintedInstruction {
  Fingerprint Key;
  uint32_t Begin, Size; // in its block's text
  uint64_t Hash;

  bool operator<(const PrintedInstruction &Other) const {
    return Key < Other.Key;
  }
};

struct PrintedBlock {
  unsigned Printing = 0; // the last that it was part of
  Fingerprint Key, Hash;
  uint64_t Begin = 0, Size = 0;                 // in the function's text
  std::vector<PrintedInstruction> Instructions; // sorted
};

/// Prints a block anew, and copies the instructions that it had before.
class Reprint : public raw_ostream {
public:
  Reprint(const PrintedBlock &Old, TextChange &Change)
      : Old(Old), Change(Change) {
    SetBuffer(Buffer, sizeof Buffer); // Appending each token costs more.
    New.Begin = Change.size();
    New.Instructions.reserve(Old.Instructions.size());
  }

  void addInstruction(const MachineInstr &MI, function_ref<void()> Print) {
    PrintedInstruction Now = {fingerprint(MI),
                              uint32_t(Change.size() - New.Begin)};
    flush();
    Now.Key.second ^= xxh3_64bits(Pending);
    auto Was = lower_bound(Old.Instructions, Now);
    if (Was != Old.Instructions.end() && Was->Key == Now.Key) {
      Pending.clear();
      Change.copy(Old.Begin + Was->Begin, Was->Size);
      Now.Hash = Was->Hash;
    } else {
      Print();
      Now.Hash = insertPending();
    }
    Now.Size = Change.size() - New.Begin - Now.Begin;
    New.Instructions.push_back(Now);
  }

  PrintedBlock take(Fingerprint Key) {
    SmallVector<uint64_t, 32> Hashes = {insertPending()};
    for (const PrintedInstruction &I : New.Instructions)
      Hashes.push_back(I.Hash);
    New.Key = Key;
    New.Hash = hashOf(Hashes);
    New.Size = Change.size() - New.Begin;
    sort(New.Instructions);
    return std::move(New);
  }

private:
  uint64_t insertPending() {
    flush();
    uint64_t Hash = Change.insert(Pending);
    Pending.clear();
    return Hash;
  }
  void write_impl(const char *Data, size_t Size) override {
    Pending.append(Data, Data + Size);
  }
  uint64_t current_pos() const override {
    return Change.size() + Pending.size();
  }

  const PrintedBlock &Old;
  PrintedBlock New;
  TextChange &Change;
  SmallString<512> Pending;
  char Buffer[512];
};

/// LLVM reuses addresses, so this grows no larger than the function does.
DenseMap<const MachineBasicBlock *, PrintedBlock> Blocks;
unsigned Printings;
Fingerprint LastPrinted;
Reprint *Reprinting;

/// Returns the hash of the block's text.
Fingerprint addBlock(const MachineBasicBlock &Block, ModuleSlotTracker &Numbers,
                     TextChange &Change) {
  PrintedBlock &Known = Blocks[&Block];
  if (Known.Printing != Printings - 1)
    Known = {};
  if (Fingerprint Now = fingerprint(Block); Now == Known.Key) {
    Change.copy(std::exchange(Known.Begin, Change.size()), Known.Size);
  } else {
    Reprint To(Known, Change);
    SaveAndRestore Watching(Reprinting, &To);
    Block.print(To << '\n', Numbers, /*Indexes=*/nullptr,
                /*IsStandalone=*/true);
    Known = To.take(Now);
  }
  Known.Printing = Printings;
  return Known.Hash;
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

PROBE_WRAP(QuickPrinting,
           "_ZNK4llvm12MachineInstr5printERNS_11raw_ostreamERNS_"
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

TextChange printMachineFunction(const MachineFunction &MF,
                                ModuleSlotTracker &Numbers, Fingerprint Last) {
  if (Last != LastPrinted)
    forgetMachineText();
  ++Printings;
  SmallString<512> Text;
  raw_svector_ostream OS(Text);
  printHead(MF, OS);

  TextChange Change;
  SmallVector<uint64_t, 32> Hashes = {Change.insert(Text)};
  for (const MachineBasicBlock &Block : MF) {
    auto [Low, High] = addBlock(Block, Numbers, Change);
    Hashes.append({Low, High});
  }
  Text.assign({"\n# End machine code for function ", MF.getName(), ".\n"});
  Change.insert(Text);
  LastPrinted = Change.Hash = hashOf(Hashes);
  return Change;
}

void forgetMachineText() { Blocks.clear(); }

} // namespace probe
