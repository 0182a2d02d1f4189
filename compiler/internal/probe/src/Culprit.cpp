#include "Culprit.h"
#include "Hooks.h"
#include "Instructions.h"
#include "MachineInstrs.h"
#include "Nodes.h"
#include "Rewrites.h"
#include "SourceLines.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/VirtRegMap.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace probe {
namespace {

Culprit Named;      // in the diagnostic that LLVM is putting together
Culprit Unverified; // by the machine verifier's first complaint
Culprit Allocating; // uses or defines the register that is being allocated

bool IsVerifying;
unsigned ValuesPrinted;
const Value *FirstPrinted;

Culprit of(const Instruction &I) {
  return {Culprit::Instruction, instructionID(I), sourceLine(I), 0,
          I.getParent() ? I.getFunction()->getName().str() : ""};
}

Culprit of(const MachineInstr &MI) {
  if (!MI.getParent() || !MI.getMF())
    return {};
  return {Culprit::MachineInstr, machineID(&MI), 0, 0,
          MI.getMF()->getName().str()};
}

unsigned ordinalOf(const MachineInstr &MI) {
  unsigned Count = 0;
  for (const MachineBasicBlock &Block : *MI.getMF())
    for (const MachineInstr &Other : Block.instrs())
      if (++Count; &Other == &MI)
        return Count;
  return 0;
}

const Instruction *instructionOf(const DiagnosticInfo *Info) {
  if (auto *Asm = dyn_cast_or_null<DiagnosticInfoInlineAsm>(Info))
    return Asm->getInstruction();
#if LLVM_VERSION_MAJOR >= 20
  if (auto *Generic = dyn_cast_or_null<DiagnosticInfoGeneric>(Info))
    return Generic->getInstruction();
#endif
  return nullptr;
}

/// The type legalizer gives this id to a node whose operands are done, until
/// the node is done too.
constexpr int ReadyToProcess = 0;

/// The type legalizer refuses such a node before it starts a step on it.
Culprit unscalarizableNode(NodeTracker &Nodes) {
  beforeSweep(); // ends the last step, which may have made the node
  auto IsRefused = [&](EVT Type) {
    return Type.isScalableVector() &&
           Nodes.DAG.getTargetLoweringInfo().getTypeAction(
               *Nodes.DAG.getContext(), Type) ==
               TargetLowering::TypeScalarizeScalableVector;
  };
  for (const SDNode &N : Nodes.DAG.allnodes())
    if (N.getNodeId() == ReadyToProcess && any_of(N.values(), IsRefused))
      return {Culprit::Node, Nodes.id(&N)};
  return {};
}

Culprit inDAG(StringRef Message) {
  NodeTracker *Nodes = NodeTracker::current();
  if (!Nodes || !Nodes->IsDetailed)
    return {};
  if (NodeTracker::Building.Kind == NodeTracker::Source::Instruction)
    return {Culprit::Instruction, NodeTracker::Building.InstructionID};
  if (Message.starts_with("Scalarization of scalable vectors"))
    return unscalarizableNode(*Nodes);
  if (std::optional<unsigned> Visited = visitedNode())
    return {Culprit::Node, *Visited};
  return {};
}

} // namespace

/// Stands for AllocationOrder, whose header is not installed. It too is
/// returned through memory.
struct Order {
  Order(const Order &);
};

Culprit culpritOf(const DiagnosticInfo *Info, StringRef Message) {
  if (const Instruction *I = instructionOf(Info))
    return of(*I);
  if (Named.Kind != Culprit::Unknown)
    return Named;
  if (Message.contains("machine code errors"))
    return Unverified;
  if (Message.contains("no registers from class"))
    return Allocating;
  return inDAG(Message);
}

void forgetCulprit() {
  if (!IsVerifying)
    Named = {};
}

void watchVerifier(bool Starts) {
  IsVerifying = Starts;
  ValuesPrinted = 0;
  Named = {};
}

// The IR verifier prints the values that it complains of. Where the second uses
// the first, the use is at fault.
PROBE_WRAP(Culprits,
           "_ZNK4llvm5Value5printERNS_11raw_ostreamERNS_17ModuleSlotTrackerEb",
           void, PrintValue, const Value *V, raw_ostream &OS, void *Slots,
           bool IsForDebug) {
  if (auto *I = dyn_cast<Instruction>(V); I && IsVerifying) {
    if (++ValuesPrinted == 1)
      FirstPrinted = I;
    if (ValuesPrinted == 1 ||
        (ValuesPrinted == 2 && is_contained(I->operands(), FirstPrinted)))
      Named = of(*I);
  }
  realPrintValue(V, OS, Slots, IsForDebug);
}

// So does the machine verifier.
PROBE_WRAP(Culprits,
           "_ZNK4llvm12MachineInstr5printERNS_11raw_ostreamEbbbbPKNS_"
           "15TargetInstrInfoE",
           void, PrintAlone, const MachineInstr *MI, raw_ostream &OS,
           bool IsStandalone, bool SkipOperands, bool SkipLocation,
           bool AddNewLine, const void *Info) {
  if (&OS == &errs() && Unverified.Kind == Culprit::Unknown)
    if ((Unverified = of(*MI)).Kind != Culprit::Unknown)
      Unverified.Ordinal = ordinalOf(*MI);
  realPrintAlone(MI, OS, IsStandalone, SkipOperands, SkipLocation, AddNewLine,
                 Info);
}

// GlobalISel words its failures as remarks, with these arguments.
PROBE_WRAP(Culprits,
           "_ZN4llvm30DiagnosticInfoOptimizationBase8ArgumentC1ENS_"
           "9StringRefEPKNS_5ValueE",
           void, NameValue, void *Argument, StringRef Key, const Value *V) {
  if (Key == "Opcode" && isa<Instruction>(V))
    Named = of(*cast<Instruction>(V));
  realNameValue(Argument, Key, V);
}

PROBE_WRAP(Culprits,
           "_ZN4llvm29DiagnosticInfoMIROptimization15MachineArgumentC1ENS_"
           "9StringRefERKNS_12MachineInstrE",
           void, NameInstr, void *Argument, StringRef Key,
           const MachineInstr &MI) {
  if (Key == "Inst")
    Named = of(MI);
  realNameInstr(Argument, Key, MI);
}

#if LLVM_VERSION_MAJOR >= 20
PROBE_WRAP(Culprits, "_ZNK4llvm12MachineInstr18emitInlineAsmErrorERKNS_5TwineE",
           void, EmitError, const MachineInstr *MI, const Twine &Message) {
#else
PROBE_WRAP(Culprits, "_ZNK4llvm12MachineInstr9emitErrorENS_9StringRefE", void,
           EmitError, const MachineInstr *MI, StringRef Message) {
#endif
  Named = of(*MI);
  realEmitError(MI, Message);
}

#if LLVM_VERSION_MAJOR >= 21
#define PROBE_REGISTER "NS_8RegisterE"
#else
#define PROBE_REGISTER "j"
#endif

// The allocators ask this first about each register. Like them, blame inline
// assembly where there is any, and else the definition. A piece of a split
// register has only copies and spills, so it goes by the whole.
PROBE_WRAP(Culprits,
           "_ZN4llvm15AllocationOrder6createE" PROBE_REGISTER
           "RKNS_10VirtRegMapERKNS_17RegisterClassInfoEPKNS_13LiveRegMatrixE",
           Order, OrderFor, unsigned Virtual, const VirtRegMap &Map,
           const void *Classes, const void *Matrix) {
  static DenseMap<std::pair<const Function *, unsigned>, Culprit> ByRegister;
  const MachineFunction &MF = Map.getMachineFunction();
  if (trackerOf(MF)) {
    auto [Known, IsNew] =
        ByRegister.try_emplace({&MF.getFunction(), Map.getOriginal(Virtual)});
    if (IsNew)
      for (const MachineInstr &MI :
           Map.getRegInfo().reg_nodbg_instructions(Virtual))
        if (Known->second.Kind == Culprit::Unknown || MI.isInlineAsm())
          Known->second = of(MI);
    Allocating = Known->second;
  }
  return realOrderFor(Virtual, Map, Classes, Matrix);
}

} // namespace probe
