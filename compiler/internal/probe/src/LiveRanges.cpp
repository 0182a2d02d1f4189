// LiveIntervals would rewrite kill and dead flags, and aborts on code that some
// passes leave. So this follows the same operands, lane masks and live-in lists
// by the same rules, and only reads them.
//
// Instruction N reads in slot 2N, and writes in slot 2N+1.
#include "Attempt.h"
#include "Pressure.h"
#include "RegisterFiles.h"
#include "Report.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/RegisterBank.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace probe {
namespace {

constexpr unsigned MostMeasuredInstructions = 20000;
constexpr unsigned MostLiveIns = 400000; // summed over a function's blocks

/// The lanes of a virtual register, or the units of a physical one.
using LaneBits = uint64_t;
using LanesByRegister = SmallDenseMap<unsigned, LaneBits, 4>;
constexpr LaneBits EveryLane = ~LaneBits(0);

struct LiveSegment {
  int First, Last; // slots
  unsigned Width;
};

/// A virtual register, or one register of a file.
struct TrackedRegister {
  Register Reg;
  unsigned File;  // one past the last if it has neither class nor bank
  unsigned Width; // when all of it is live
  ArrayRef<RegisterPart> Parts; // only if its lanes are tracked
  SmallVector<LiveSegment, 2> Segments;
  SmallVector<unsigned, 2> Defs, Uses;
  MCRegister Spelling; // the widest of its names in the text, such as $xmm0

  // At the place that the walk of a block has come to.
  LaneBits Live = 0;
  unsigned LiveWidth = 0;
  int LiveUntil = 0;

  unsigned widthOf(LaneBits Lanes) const {
    if (Parts.empty() || !Lanes)
      return Lanes ? Width : 0;
    return count_if(Parts, [&](const RegisterPart &Part) {
      return Part.Lanes.getAsInteger() & Lanes;
    });
  }

  /// Says which lanes are live in Slot, and so far as is known, before it.
  void setLive(LaneBits Lanes, int Slot, bool StartsValue = false,
               LaneBits Twice = 0) {
    unsigned Was = std::exchange(LiveWidth, widthOf(Lanes) + widthOf(Twice));
    if (StartsValue || Was != LiveWidth) {
      if (Was && Slot < LiveUntil)
        Segments.push_back({Slot + 1, LiveUntil, Was});
      LiveUntil = Slot;
    }
    Live = Lanes;
  }
};

struct RegisterAccess {
  enum { Read, Write, EarlyWrite } Kind;
  unsigned Tracked;
  LaneBits Lanes;
  bool UndefinesRest = false;
  bool MayBeClobber = false; // a write that counts only if something reads it
};

struct BlockLiveness {
  const MachineBasicBlock *Block = nullptr;
  unsigned Begin = 0, End = 0; // instructions
  LanesByRegister Overwritten; // by a write, or by its undef flag
  LanesByRegister Written;     // and still defined at the end
  LanesByRegister LiveIn, LiveOut, DefinedIn;
};

class LivenessSolver {
public:
  explicit LivenessSolver(const MachineFunction &MF)
      : MF(MF), MRI(MF.getRegInfo()), Info(*MRI.getTargetRegisterInfo()),
        Files(RegisterFiles::of(Info)), Blocks(MF.getNumBlockIDs()) {}

  /// Returns false if the function is too large.
  bool solve();
  void report(unsigned Function);

private:
  struct Flow {
    BlockLiveness *Block;
    unsigned Tracked;
    LaneBits Lanes;
  };

  BlockLiveness &of(const MachineBasicBlock *B) {
    return Blocks[B->getNumber()];
  }
  MutableArrayRef<RegisterAccess> accessesOf(unsigned N) {
    return MutableArrayRef<RegisterAccess>(Accesses).slice(
        FirstAccess[N], FirstAccess[N + 1] - FirstAccess[N]);
  }
  bool isCounted(const RegisterPart &Part) const {
    return !MRI.reservedRegsFrozen() || !MRI.isReserved(Part.Register);
  }
  unsigned track(Register Reg, unsigned File = 0);
  void classify(TrackedRegister &R);
  void addOperand(const MachineOperand &MO);
  void addBlock(const MachineBasicBlock &Block);
  void addLiveIns(BlockLiveness &B);
  void needAtEnd(BlockLiveness &B, unsigned Tracked, LaneBits Lanes);
  bool spreadUses();
  void spreadDefinitions();
  void dropUndefinedLanes(BlockLiveness &B);
  void countTiedEarlyWritesTwice(unsigned N);
  void addSegments(BlockLiveness &B);

  const MachineFunction &MF;
  const MachineRegisterInfo &MRI;
  const TargetRegisterInfo &Info;
  RegisterFiles &Files;
  std::vector<BlockLiveness> Blocks;
  std::vector<TrackedRegister> Registers;
  DenseMap<unsigned, unsigned> IndexOf;
  std::vector<RegisterAccess> Accesses;
  std::vector<unsigned> FirstAccess = {0}; // of each instruction, and one more
  unsigned RealInstructions = 0;
  std::vector<Flow> Pending; // lanes that are needed at the start of a block
};

unsigned LivenessSolver::track(Register Reg, unsigned File) {
  auto [Entry, IsNew] = IndexOf.try_emplace(Reg.id(), Registers.size());
  if (IsNew) {
    Registers.push_back({Reg, File, 1});
    if (Reg.isVirtual())
      classify(Registers.back());
  }
  return Entry->second;
}

void LivenessSolver::classify(TrackedRegister &R) {
  R.File = Files.Files.size();
  if (const TargetRegisterClass *Class = MRI.getRegClassOrNull(R.Reg)) {
    ArrayRef<RegisterPart> Parts = Files.partsOf(*Class);
    if (Parts.empty())
      return;
    R.File = Parts.front().File;
    R.Width = Parts.size();
    if (MRI.shouldTrackSubRegLiveness(*Class))
      R.Parts = Parts;
  } else if (const RegisterBank *Bank = MRI.getRegBankOrNull(R.Reg)) {
    auto File = find_if(Files.Files, [&](const RegisterFile &F) {
      return Bank->covers(*F.Class);
    });
    if (File == Files.Files.end() || !MRI.getType(R.Reg).isValid())
      return;
    R.File = File - Files.Files.begin();
    R.Width = divideCeil(MRI.getType(R.Reg).getSizeInBits().getKnownMinValue(),
                         Files.widestBits(R.File));
  }
}

void LivenessSolver::addOperand(const MachineOperand &MO) {
  if (!MO.isReg() || !MO.getReg() || (MO.isUse() && MO.isUndef()))
    return;
  auto Kind = MO.isUse()            ? RegisterAccess::Read
              : MO.isEarlyClobber() ? RegisterAccess::EarlyWrite
                                    : RegisterAccess::Write;
  if (MO.getReg().isPhysical()) {
    ArrayRef<RegisterPart> Parts = Files.partsOf(MO.getReg().asMCReg());
    for (const RegisterPart &Part : Parts) {
      if (!isCounted(Part) || !MRI.tracksLiveness())
        continue;
      unsigned Tracked = track(Part.Register, Part.File);
      Accesses.push_back(
          {Kind, Tracked, Part.Units, false, MO.isDef() && MO.isImplicit()});
      MCRegister &Spelling = Registers[Tracked].Spelling;
      if (Parts.size() == 1 && !MO.isImplicit() &&
          (!Spelling || Info.isSuperRegister(Spelling, MO.getReg().asMCReg())))
        Spelling = MO.getReg().asMCReg();
    }
    return;
  }
  unsigned Tracked = track(MO.getReg());
  LaneBits Lanes = EveryLane;
  if (MO.getSubReg() && !Registers[Tracked].Parts.empty())
    Lanes = Info.getSubRegIndexLaneMask(MO.getSubReg()).getAsInteger();
  else if (MO.isDef() && MO.readsReg())
    Accesses.push_back({RegisterAccess::Read, Tracked, Lanes});

  const MachineInstr &MI = *MO.getParent();
  if (MI.isPHI() && MO.isUse()) { // It reads at the end of a predecessor.
    Registers[Tracked].Uses.push_back(FirstAccess.size() - 1);
    unsigned Next = MO.getOperandNo() + 1;
    if (Next < MI.getNumOperands() && MI.getOperand(Next).isMBB() &&
        MI.getOperand(Next).getMBB()->getNumber() >= 0)
      of(MI.getOperand(Next).getMBB()).LiveOut[Tracked] |= Lanes;
    return;
  }
  Accesses.push_back({Kind, Tracked, Lanes, MO.isDef() && MO.isUndef()});
}

void LivenessSolver::addBlock(const MachineBasicBlock &Block) {
  BlockLiveness &B = of(&Block);
  B.Block = &Block;
  B.Begin = FirstAccess.size() - 1;
  for (const MachineInstr &MI : Block.instrs()) {
    if (!MI.isDebugInstr() && !MI.isBundle()) {
      RealInstructions += !MI.isMetaInstruction();
      for (const MachineOperand &MO : MI.operands())
        addOperand(MO);
    }
    FirstAccess.push_back(Accesses.size());
    const unsigned N = FirstAccess.size() - 2;
    for (const RegisterAccess &A : accessesOf(N)) {
      TrackedRegister &R = Registers[A.Tracked];
      auto &Mentions = A.Kind == RegisterAccess::Read ? R.Uses : R.Defs;
      if (Mentions.empty() || Mentions.back() != N)
        Mentions.push_back(N);
      if (A.Kind == RegisterAccess::Read && R.Reg.isVirtual())
        if (LaneBits Lanes = A.Lanes & ~B.Overwritten.lookup(A.Tracked))
          Pending.push_back({&B, A.Tracked, Lanes});
    }
    for (const RegisterAccess &A : accessesOf(N))
      if (A.Kind != RegisterAccess::Read && A.UndefinesRest) {
        B.Overwritten[A.Tracked] = EveryLane;
        B.Written[A.Tracked] = 0;
      }
    for (const RegisterAccess &A : accessesOf(N))
      if (A.Kind != RegisterAccess::Read) {
        B.Overwritten[A.Tracked] |= A.Lanes;
        B.Written[A.Tracked] |= A.Lanes;
      }
  }
  B.End = FirstAccess.size() - 1;
}

/// LLVM itself lists the physical registers that are live into each block.
void LivenessSolver::addLiveIns(BlockLiveness &B) {
  if (!MRI.tracksLiveness())
    return;
  for (const auto &LiveIn : B.Block->liveins())
    for (const RegisterPart &Part : Files.partsOf(LiveIn.PhysReg)) {
      if (!isCounted(Part) || (Part.Lanes & LiveIn.LaneMask).none())
        continue;
      unsigned Tracked = track(Part.Register, Part.File);
      B.DefinedIn[Tracked] |= Part.Units;
      for (const MachineBasicBlock *Before : B.Block->predecessors())
        of(Before).LiveOut[Tracked] |= Part.Units;
    }
}

void LivenessSolver::needAtEnd(BlockLiveness &B, unsigned Tracked,
                               LaneBits Lanes) {
  B.LiveOut[Tracked] |= Lanes;
  if (LaneBits Through = Lanes & ~B.Overwritten.lookup(Tracked))
    Pending.push_back({&B, Tracked, Through});
}

/// Takes each read of a virtual register back to the writes that it may see.
bool LivenessSolver::spreadUses() {
  for (BlockLiveness &B : Blocks)
    for (auto [Tracked, Lanes] : LanesByRegister(B.LiveOut)) // of PHIs
      needAtEnd(B, Tracked, Lanes);
  for (unsigned LiveIns = 0; !Pending.empty();) {
    auto [B, Tracked, Lanes] = Pending.back();
    Pending.pop_back();
    LaneBits &Known = B->LiveIn[Tracked];
    if (!B->Block || !(Lanes &= ~Known))
      continue;
    if (++LiveIns > MostLiveIns)
      return false;
    Known |= Lanes;
    for (const MachineBasicBlock *Before : B->Block->predecessors())
      needAtEnd(of(Before), Tracked, Lanes);
  }
  return true;
}

/// A lane is not live before any write has given it a value, even if an
/// instruction reads the whole register.
void LivenessSolver::spreadDefinitions() {
  for (BlockLiveness &B : Blocks)
    for (auto [Tracked, Lanes] : B.Written)
      if (B.LiveOut.count(Tracked))
        Pending.push_back({&B, Tracked, Lanes});
  while (!Pending.empty()) {
    auto [B, Tracked, Lanes] = Pending.back(); // defined at the block's end
    Pending.pop_back();
    for (const MachineBasicBlock *Successor : B->Block->successors()) {
      BlockLiveness &Next = of(Successor);
      LaneBits New =
          Lanes & Next.LiveIn.lookup(Tracked) & ~Next.DefinedIn.lookup(Tracked);
      if (!New)
        continue;
      Next.DefinedIn[Tracked] |= New;
      if (LaneBits Through = New & ~Next.Overwritten.lookup(Tracked))
        Pending.push_back({&Next, Tracked, Through});
    }
  }
}

void LivenessSolver::dropUndefinedLanes(BlockLiveness &B) {
  LanesByRegister Defined = std::move(B.DefinedIn);
  for (unsigned N = B.Begin; N < B.End; ++N) {
    for (RegisterAccess &A : accessesOf(N))
      if (A.Kind == RegisterAccess::Read)
        A.Lanes &= Defined.lookup(A.Tracked);
    for (const RegisterAccess &A : accessesOf(N))
      if (A.UndefinesRest)
        Defined[A.Tracked] = 0;
    for (const RegisterAccess &A : accessesOf(N))
      if (A.Kind != RegisterAccess::Read)
        Defined[A.Tracked] |= A.Lanes;
  }
  for (auto &[Tracked, Lanes] : B.LiveOut)
    Lanes &= Defined.lookup(Tracked);
}

/// AMDGPU's tracker, by which its scheduler goes, adds an early clobber to what
/// the instruction reads even if both are one virtual register.
void LivenessSolver::countTiedEarlyWritesTwice(unsigned N) {
  for (const RegisterAccess &Write : accessesOf(N)) {
    TrackedRegister &R = Registers[Write.Tracked];
    if (Write.Kind != RegisterAccess::EarlyWrite || !R.Reg.isVirtual() ||
        !MF.getTarget().getTargetTriple().isAMDGCN())
      continue;
    LaneBits Read = 0;
    for (const RegisterAccess &A : accessesOf(N))
      if (A.Kind == RegisterAccess::Read && A.Tracked == Write.Tracked)
        Read |= A.Lanes;
    R.setLive(R.Live, 2 * N, /*StartsValue=*/false, Read & Write.Lanes);
  }
}

/// Walks a block backwards. What is live at the start of the block after it is
/// still open, so that a segment can span many blocks.
void LivenessSolver::addSegments(BlockLiveness &B) {
  for (auto [Tracked, Lanes] : B.LiveOut)
    Registers[Tracked].setLive(Lanes, 2 * B.End - 1);
  for (int N = B.End - 1; N >= int(B.Begin); --N) {
    auto Each = [&](auto Kind, bool IsLive, int Slot) {
      for (const RegisterAccess &A : accessesOf(N))
        if (TrackedRegister &R = Registers[A.Tracked];
            A.Kind == Kind && !(IsLive && A.MayBeClobber))
          R.setLive(IsLive ? R.Live | A.Lanes : R.Live & ~A.Lanes, Slot,
                    /*StartsValue=*/!IsLive);
    };
    Each(RegisterAccess::Write, true, 2 * N + 1);
    Each(RegisterAccess::EarlyWrite, true, 2 * N + 1);
    Each(RegisterAccess::Write, false, 2 * N);
    Each(RegisterAccess::Read, true, 2 * N);
    countTiedEarlyWritesTwice(N);
    Each(RegisterAccess::EarlyWrite, false, 2 * N - 1);
    Each(RegisterAccess::Read, true, 2 * N - 1);
  }
  // Close what the block before it does not pass on.
  const MachineBasicBlock *Before = B.Block->getPrevNode();
  auto Close = [&](unsigned Tracked) {
    if (!Before || !of(Before).LiveOut.count(Tracked))
      Registers[Tracked].setLive(0, 2 * B.Begin - 1);
  };
  for (const auto &Entry : B.LiveOut)
    Close(Entry.first);
  for (unsigned A = FirstAccess[B.Begin]; A < FirstAccess[B.End]; ++A)
    Close(Accesses[A].Tracked);
}

bool LivenessSolver::solve() {
  for (const MachineBasicBlock &Block : MF) {
    addBlock(Block);
    if (FirstAccess.size() > MostMeasuredInstructions + 1)
      return false;
  }
  if (!spreadUses())
    return false;
  spreadDefinitions();
  for (const MachineBasicBlock &Block : MF)
    addLiveIns(of(&Block));
  for (const MachineBasicBlock &Block : MF)
    dropUndefinedLanes(of(&Block));
  for (const MachineBasicBlock &Block : reverse(MF))
    addSegments(of(&Block));
  return true;
}

void LivenessSolver::report(unsigned Function) {
  Event E(Tag::LiveRanges);
  E << Function
    << MF.getProperties().hasProperty(
           MachineFunctionProperties::Property::NoVRegs)
    << RealInstructions << Files.Files.size();
  for (const RegisterFile &File : Files.Files)
    E << File.Name << Files.limit(File, MF) << File.IsWellKnown;

  DenseMap<const MachineBasicBlock *, unsigned> Places;
  for (const MachineBasicBlock &Block : MF)
    Places.try_emplace(&Block, Places.size());
  E << Places.size();
  for (const MachineBasicBlock &Block : MF) {
    E << of(&Block).End << Block.succ_size();
    for (const MachineBasicBlock *Successor : Block.successors())
      E << Places.lookup(Successor);
  }

  E << Registers.size();
  SmallString<32> Name;
  for (const TrackedRegister &R : Registers) {
    Name.clear();
    raw_svector_ostream(Name)
        << printReg(R.Spelling ? Register(R.Spelling) : R.Reg, &Info, 0, &MRI);
    E << Name << R.File << R.Segments.size();
    for (const LiveSegment &S : reverse(R.Segments))
      E << S.First << S.Last << S.Width;
    for (const auto *Mentions : {&R.Defs, &R.Uses}) {
      E << Mentions->size();
      for (unsigned N : *Mentions)
        E << N;
    }
  }
}

} // namespace

void reportLiveRanges(unsigned Function, const MachineFunction &MF) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  if (MF.empty() || (!MRI.tracksLiveness() && MRI.getNumVirtRegs() == 0))
    return;
  LivenessSolver Solver(MF);
  bool IsSolved = false;
  // Code between passes need not be valid, and LLVM may never look at it.
  attempt([&] { IsSolved = Solver.solve(); });
  if (IsSolved)
    Solver.report(Function);
}

} // namespace probe
