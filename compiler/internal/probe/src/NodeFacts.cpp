#include "NodeFacts.h"
#include "Attempt.h"
#include "Nodes.h"
#include "Report.h"
#include "Uses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/CodeGen/FunctionLoweringInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace probe {
namespace {

/// Constants and the like say all about themselves, and chains carry no value.
bool hasFacts(const SDNode &N) {
  if (N.isMachineOpcode() || N.getOpcode() == ISD::TokenFactor ||
      N.getOpcode() == ISD::CopyToReg || N.getOpcode() == ISD::HANDLENODE)
    return false;
  return N.getNumOperands() > 0 || N.getOpcode() == ISD::FrameIndex ||
         N.getOpcode() == ISD::GlobalAddress;
}

size_t hashOfNode(const SDNode &N, const NodeTracker &Nodes) {
  SDNodeFlags Flags = N.getFlags();
  hash_code Hash = hash_combine(
      N.getOpcode(), N.isDivergent(), N.getVTList().VTs,
      StringRef(reinterpret_cast<const char *>(&Flags), sizeof Flags));
  for (SDValue Operand : N.op_values())
    if (Operand.getValueType() != MVT::Other)
      Hash =
          hash_combine(Hash, Nodes.id(Operand.getNode()), Operand.getResNo());
  return Hash;
}

/// Streams the known bits of the first result, from the highest, and its count
/// of sign bits.
void addBits(Event &E, const SelectionDAG &DAG, SDNode &N) {
  constexpr unsigned Widest = 128;
  SDValue Value(&N, 0);
  EVT Type = Value.getValueType();
  KnownBits Known;
  unsigned SignBits = 0;
  auto Ask = [&] {
    Known = DAG.computeKnownBits(Value);
    SignBits = DAG.ComputeNumSignBits(Value);
  };
  if (!Type.isInteger() || Type.getScalarSizeInBits() > Widest ||
      !attempt(Ask)) {
    E << "" << 0;
    return;
  }
  SmallString<Widest> Bits;
  for (unsigned Bit = Known.getBitWidth(); Bit-- > 0;)
    Bits += Known.Zero[Bit] == Known.One[Bit] ? '?' : "01"[Known.One[Bit]];
  E << Bits.str() << SignBits;
}

/// The type under which the target's table has the action for N's opcode.
EVT typeInActionTable(const SDNode &N) {
  unsigned Opcode = N.getOpcode();
  auto OfOperand = [&](unsigned Index) {
    return N.getOperand(Index).getValueType();
  };
  if (Opcode >= ISD::VECREDUCE_FADD && Opcode <= ISD::VECREDUCE_UMIN)
    return OfOperand(0);
  if (ISD::isVPReduction(Opcode))
    return OfOperand(1);
  switch (Opcode) {
  case ISD::INTRINSIC_VOID:
  case ISD::INTRINSIC_WO_CHAIN:
  case ISD::INTRINSIC_W_CHAIN:
  case ISD::STACKSAVE:
    return MVT::Other;
  case ISD::SIGN_EXTEND_INREG:
    return cast<VTSDNode>(N.getOperand(1))->getVT();
  case ISD::EXTRACT_VECTOR_ELT:
  case ISD::FP_TO_BF16:
  case ISD::FP_TO_FP16:
  case ISD::IS_FPCLASS:
  case ISD::LLRINT:
  case ISD::LLROUND:
  case ISD::LRINT:
  case ISD::LROUND:
  case ISD::SETCC:
  case ISD::SETCCCARRY:
  case ISD::SINT_TO_FP:
  case ISD::UINT_TO_FP:
  case ISD::VP_SETCC:
    return OfOperand(0);
  case ISD::ATOMIC_STORE:
  case ISD::EXPERIMENTAL_VP_STRIDED_STORE:
  case ISD::MSCATTER:
  case ISD::MSTORE:
  case ISD::SET_FPENV:
  case ISD::SET_FPMODE:
  case ISD::STORE:
  case ISD::STRICT_FP_TO_BF16:
  case ISD::STRICT_FP_TO_FP16:
  case ISD::STRICT_FSETCC:
  case ISD::STRICT_FSETCCS:
  case ISD::STRICT_LLRINT:
  case ISD::STRICT_LLROUND:
  case ISD::STRICT_LRINT:
  case ISD::STRICT_LROUND:
  case ISD::STRICT_SINT_TO_FP:
  case ISD::STRICT_UINT_TO_FP:
  case ISD::VECREDUCE_SEQ_FADD:
  case ISD::VECREDUCE_SEQ_FMUL:
  case ISD::VP_SCATTER:
  case ISD::VP_STORE:
    return OfOperand(1);
  case ISD::BR_CC:
    return OfOperand(2);
  default:
    return N.getValueType(0);
  }
}

/// Streams the action, and what the target's tables have it for.
void addAction(Event &E, const TargetLowering &TLI, const SDNode &N) {
  auto Add = [&](TargetLowering::LegalizeAction Action, const Twine &For) {
    constexpr const char *Names[] = {"Legal", "Promote", "Expand", "LibCall",
                                     "Custom"};
    E << (Action < std::size(Names) ? Names[Action] : "") << For.str();
  };
  unsigned Opcode = N.getOpcode();
  auto *Load = dyn_cast<LoadSDNode>(&N);
  auto *Store = dyn_cast<StoreSDNode>(&N);
  bool Converts = (Load && Load->getExtensionType() != ISD::NON_EXTLOAD) ||
                  (Store && Store->isTruncatingStore());
  if (Opcode >= ISD::BUILTIN_OP_END || Opcode == ISD::CopyFromReg ||
      Opcode == ISD::MERGE_VALUES || (Converts && LLVM_VERSION_MAJOR > 22)) {
    E << "" << "";
    return;
  }
  EVT Type = typeInActionTable(N);
  std::string Name = Type == MVT::Other ? "Other" : Type.getEVTString();
#if LLVM_VERSION_MAJOR <= 22
  if (Converts) {
    EVT InMemory = cast<MemSDNode>(N).getMemoryVT();
    if (Store)
      return Add(TLI.getTruncStoreAction(Type, InMemory),
                 Name + " truncated to " + InMemory.getEVTString());
    return Add(TLI.getLoadExtAction(Load->getExtensionType(), Type, InMemory),
               Name + " extended from " + InMemory.getEVTString());
  }
#endif
  // A condition that is not legal is dealt with before the operation.
  EVT Compared =
      Opcode == ISD::SELECT_CC ? N.getOperand(0).getValueType() : Type;
  for (SDValue Operand : N.op_values())
    if (auto *Condition = dyn_cast<CondCodeSDNode>(Operand);
        Condition && Compared.isSimple() && TLI.isTypeLegal(Compared))
      if (auto Action =
              TLI.getCondCodeAction(Condition->get(), Compared.getSimpleVT());
          Action != TargetLowering::Legal)
        return Add(Action, Condition->getOperationName() + " on " +
                               Compared.getEVTString());
  Add(TLI.getOperationAction(Opcode, Type), Name);
}

/// Says what becomes of the first type of N's results and operands that is not
/// legal.
std::string typeAction(const SelectionDAG &DAG, const SDNode &N) {
  const TargetLowering &TLI = DAG.getTargetLoweringInfo();
  SmallVector<EVT, 8> Types(N.values());
  for (SDValue Operand : N.op_values())
    if (Operand.getOpcode() != ISD::TargetConstant &&
        Operand.getOpcode() != ISD::Register)
      Types.push_back(Operand.getValueType());
  for (EVT Type : Types) {
    if (!(Type.isInteger() || Type.isFloatingPoint()) || TLI.isTypeLegal(Type))
      continue;
    auto [Action, Next] = TLI.getTypeConversion(*DAG.getContext(), Type);
    auto Say = [&, Next = Next](const char *Verb) {
      return Type.getEVTString() + " is " + Verb + " " + Next.getEVTString();
    };
    switch (Action) {
    case TargetLowering::TypeLegal:
      continue;
    case TargetLowering::TypePromoteInteger:
      return Say("promoted to");
    case TargetLowering::TypeExpandInteger:
    case TargetLowering::TypeExpandFloat:
      return Say("expanded into two");
    case TargetLowering::TypeSoftenFloat:
      return Say("softened to");
    case TargetLowering::TypeScalarizeVector:
      return Say("scalarized to");
    case TargetLowering::TypeSplitVector:
      return Say("split into two");
    case TargetLowering::TypeWidenVector:
      return Say("widened to");
    default:
      return Type.getEVTString() + " is not legal";
    }
  }
  return "";
}

/// Follows a divergent value of the IR back to the nearest one that has no
/// divergent operand.
std::string divergenceInIR(const Value &Start, const UniformityInfo &UA) {
#if LLVM_VERSION_MAJOR <= 22
  auto NameOf = [](const Value &V) {
    return V.hasName() ? " %" + V.getName().str() : std::string();
  };
  constexpr size_t MostVisited = 1000;
  SmallSetVector<const Value *, 16> Reached;
  Reached.insert(&Start);
  for (size_t At = 0; At < std::min(Reached.size(), MostVisited); ++At) {
    if (auto *Parameter = dyn_cast<Argument>(Reached[At]))
      return "argument " + std::to_string(Parameter->getArgNo()) +
             NameOf(*Parameter);
    auto *I = dyn_cast<Instruction>(Reached[At]);
    if (!I)
      continue;
    bool Inherits = false;
    for (const Value *Operand : I->operand_values())
      if (UA.isDivergent(Operand)) {
        Reached.insert(Operand);
        Inherits = true;
      }
    if (Inherits)
      continue;
    auto *Call = dyn_cast<CallBase>(I);
    if (Call && Call->getCalledFunction())
      return "the call of @" + Call->getCalledFunction()->getName().str();
    if (isa<PHINode>(I))
      return "the phi" + NameOf(*I) + ", after a divergent branch";
    return std::string("the ") + I->getOpcodeName() + NameOf(*I);
  }
#endif
  return "";
}

/// Streams whether N is divergent of itself, and why if the IR tells.
void addDivergence(Event &E, FunctionLoweringInfo &Function,
                   const TargetLowering &TLI, const SDNode &N) {
  bool IsSource = N.isDivergent() && Function.UA &&
                  TLI.isSDNodeSourceOfDivergence(
                      &N, &Function, const_cast<UniformityInfo *>(Function.UA));
  const Value *Copied = nullptr;
  if (IsSource && N.getOpcode() == ISD::CopyFromReg)
    if (Register From = cast<RegisterSDNode>(N.getOperand(1))->getReg();
        From.isVirtual() && !Function.RegInfo->isLiveIn(From))
      Copied = Function.getValueFromVirtualReg(From);
  E << IsSource << (Copied ? divergenceInIR(*Copied, *Function.UA) : "");
}

} // namespace

void FactReporter::report(const SelectionDAGISel &Selector,
                          const NodeTracker &Nodes) {
  SelectionDAG &DAG = *Selector.CurDAG;
  SmallSetVector<SDNode *, 32> Stale;
  for (SDNode &N : DAG.allnodes()) {
    if (!hasFacts(N))
      continue;
    unsigned ID = Nodes.id(&N);
    if (ID >= Hashes.size())
      Hashes.resize(2 * ID + 1);
    if (size_t Hash = hashOfNode(N, Nodes);
        std::exchange(Hashes[ID], Hash) != Hash)
      Stale.insert(&N);
  }
  // What is known of a value tells on its users.
  for (size_t At = 0; At < Stale.size(); ++At)
    forEachUse(*Stale[At], [&](SDUse &Use) {
      if (Use.getValueType() != MVT::Other && hasFacts(*Use.getUser()))
        Stale.insert(Use.getUser());
    });

  const TargetLowering &TLI = DAG.getTargetLoweringInfo();
  for (SDNode *N : Stale) {
    Event E(Tag::Facts);
    E << Nodes.id(N);
    addBits(E, DAG, *N);
    addAction(E, TLI, *N);
    E << typeAction(DAG, *N);
    addDivergence(E, *Selector.FuncInfo, TLI, *N);
  }
}

} // namespace probe
