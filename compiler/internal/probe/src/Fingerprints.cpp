#include "Fingerprints.h"
#include "Job.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace probe {
namespace {

/// What is added is hashed whenever this fills, so it stays in the cache.
constexpr size_t MostWords = 1024;
uint64_t Words[MostWords];
uint64_t *NextWord = Words;

XXH128_hash_t takeWords() {
  uint64_t *End = std::exchange(NextWord, Words);
  return xxh3_128bits(ArrayRef(reinterpret_cast<const uint8_t *>(Words),
                               reinterpret_cast<const uint8_t *>(End)));
}

LLVM_ATTRIBUTE_NOINLINE void foldWords() {
  XXH128_hash_t Hash = takeWords();
  *NextWord++ = Hash.low64;
  *NextWord++ = Hash.high64;
}

template <class Field> uint64_t word(Field Value) {
  static_assert(sizeof Value <= sizeof(uint64_t) &&
                std::is_trivially_copyable_v<Field>);
  uint64_t Word = 0;
  memcpy(&Word, &Value, sizeof Value);
  return Word;
}

template <class... Fields>
LLVM_ATTRIBUTE_ALWAYS_INLINE void add(Fields... Values) {
  if (LLVM_UNLIKELY(NextWord > std::end(Words) - sizeof...(Values)))
    foldWords();
  uint64_t *Next = NextWord;
  ((*Next++ = word(Values)), ...);
  NextWord = Next;
}

template <class... Flags> unsigned bits(Flags... Values) {
  unsigned Bits = 0;
  ((Bits = Bits << 1 | bool(Values)), ...);
  return Bits;
}

template <class Item> void addArray(ArrayRef<Item> Items) {
  add(xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(Items.data()),
                           Items.size() * sizeof(Item))));
}

void addText(StringRef Text) { add(Text.empty() ? 0 : xxh3_64bits(Text)); }

void addUnhashed() {
  static uint64_t Count;
  add(++Count);
}

Fingerprint finish() {
  if (job().PrintsAfterEveryPass)
    addUnhashed();
  XXH128_hash_t Hash = takeWords();
  return {Hash.low64, Hash.high64};
}

/// Adds a value as an operand shows it. Large constants are changed in place.
void addValue(const Value *V) {
  add(V);
  if (!V)
    return;
  add(V->getType(), V->getValueID());
  if (V->hasName())
    addText(V->getName());
  else if (auto *Data = dyn_cast<ConstantDataSequential>(V))
    addText(Data->getRawDataValues());
  else if (auto *Wrapper = dyn_cast<MetadataAsValue>(V)) {
    add(Wrapper->getMetadata());
    if (!isa<MDNode, MDString>(Wrapper->getMetadata()))
      addUnhashed();
  } else if (auto *C = dyn_cast<Constant>(V); C && !isa<GlobalValue>(C)) {
    add(Operator::getOpcode(C), C->getRawSubclassOptionalData());
    if (auto *Address = dyn_cast<GEPOperator>(C))
      add(Address->getSourceElementType());
    if (isa<BlockAddress>(C))
      addUnhashed(); // It shows a number of another function's.
    for (const Value *Operand : C->operand_values())
      addValue(Operand);
  }
}

template <class Holder> void addAttachments(const Holder &H) {
  if (!H.hasMetadata())
    return;
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attachments;
  H.getAllMetadata(Attachments);
  for (auto [Kind, Node] : Attachments)
    add(Kind, Node);
}

/// Adds what an instruction has besides its operands.
void addSpecialState(const Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    add(Load->isVolatile(), Load->getAlign(), Load->getOrdering(),
        Load->getSyncScopeID());
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    add(Store->isVolatile(), Store->getAlign(), Store->getOrdering(),
        Store->getSyncScopeID());
  else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    add(Update->isVolatile(), Update->getAlign(), Update->getOrdering(),
        Update->getSyncScopeID(), Update->getOperation());
  else if (auto *Alloca = dyn_cast<AllocaInst>(&I))
    add(Alloca->getAllocatedType(), Alloca->getAlign(), Alloca->isSwiftError(),
        Alloca->isUsedWithInAlloca());
  else if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    add(Address->getSourceElementType());
  else if (auto *Compare = dyn_cast<CmpInst>(&I))
    add(Compare->getPredicate());
  else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    addArray(Shuffle->getShuffleMask());
  else if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
    addArray(Extract->getIndices());
  else if (auto *Insert = dyn_cast<InsertValueInst>(&I))
    addArray(Insert->getIndices());
  else if (auto *Phi = dyn_cast<PHINode>(&I))
    addArray(ArrayRef(Phi->block_begin(), Phi->block_end()));
  else if (auto *Switch = dyn_cast<SwitchInst>(&I))
    for (auto Case : Switch->cases())
      add(Case.getCaseValue());
  else if (auto *Pad = dyn_cast<LandingPadInst>(&I))
    add(Pad->isCleanup());
  else if (auto *Invoke = dyn_cast<InvokeInst>(&I);
           Invoke && !Invoke->hasOperandBundles())
    add(Invoke->getAttributes(), Invoke->getCallingConv(),
        Invoke->getFunctionType());
  else if (auto *Call = dyn_cast<CallInst>(&I);
           Call && !Call->hasOperandBundles())
    add(Call->getAttributes(), Call->getCallingConv(), Call->getTailCallKind(),
        Call->getFunctionType());
  else if (!isa<BinaryOperator, UnaryOperator, CastInst, SelectInst, FreezeInst,
                ExtractElementInst, InsertElementInst, ReturnInst, BranchInst,
                ResumeInst, UnreachableInst>(I))
    addUnhashed();
}

void addOperandValue(const Value *V) {
  isa_and_nonnull<Instruction>(V) ? add(V) : addValue(V);
}

void addDebugRecord(const DbgRecord &Record) {
  add(Record.getDebugLoc().getAsMDNode());
  auto *Variable = dyn_cast<DbgVariableRecord>(&Record);
  if (!Variable)
    return add(cast<DbgLabelRecord>(Record).getRawLabel());
  add(Variable->getType(), Variable->getRawVariable(),
      Variable->getRawExpression(), Variable->getRawLocation());
  for (const Value *Location : Variable->location_ops())
    addOperandValue(Location);
  if (Variable->isDbgAssign()) {
    add(Variable->getRawAssignID(), Variable->getRawAddressExpression());
    addOperandValue(Variable->getAddress());
  }
}

/// Adds a value that machine code names. Only constants come and go under it.
void addReference(const Value *V) {
  isa_and_nonnull<Constant>(V) ? addValue(V) : add(V);
}

void addFrameIndex(int Index, const MachineFunction &MF) {
  const MachineFrameInfo &Frame = MF.getFrameInfo();
  add(Index, Frame.getObjectIndexBegin());
  addReference(Frame.getObjectAllocation(Index));
}

void addRegister(const MachineOperand &Operand, const MachineFunction &MF) {
  Register Reg = Operand.getReg();
  unsigned Flags =
      bits(Operand.isDef(), Operand.isImplicit(), Operand.isDead(),
           Operand.isKill(), Operand.isUndef(), Operand.isTied(),
           Operand.isInternalRead(), Operand.isEarlyClobber(),
           Operand.isDebug(), Reg.isPhysical() && Operand.isRenamable());
  // No other kind of operand starts with a word that has bit 15.
  add(uint64_t(Reg.id()) << 32 | Operand.getSubReg() << 16 | 1 << 15 | Flags);
  if (Operand.isTied() && Operand.isUse())
    add(Operand.getParent()->findTiedOperandIdx(Operand.getOperandNo()));
  if (!Reg.isVirtual())
    return;
  const MachineRegisterInfo &Registers = MF.getRegInfo();
  add(Registers.getRegClassOrRegBank(Reg).getOpaqueValue(),
      Registers.getType(Reg).getUniqueRAWLLTData());
  if (StringRef Name = Registers.getVRegName(Reg); !Name.empty())
    addText(Name);
}

void addOperand(const MachineOperand &Operand, const MachineFunction &MF) {
  if (Operand.isReg()) // which has no target flags
    return addRegister(Operand, MF);
  add(Operand.getTargetFlags() << 16 | Operand.getType());
  switch (Operand.getType()) {
  case MachineOperand::MO_Immediate:
    return add(Operand.getImm());
  case MachineOperand::MO_CImmediate:
    return add(Operand.getCImm());
  case MachineOperand::MO_FPImmediate:
    return add(Operand.getFPImm());
  case MachineOperand::MO_MachineBasicBlock:
    return add(Operand.getMBB()->getNumber());
  case MachineOperand::MO_FrameIndex:
    return addFrameIndex(Operand.getIndex(), MF);
  case MachineOperand::MO_ConstantPoolIndex:
  case MachineOperand::MO_TargetIndex:
    return add(Operand.getIndex(), Operand.getOffset());
  case MachineOperand::MO_JumpTableIndex:
    return add(Operand.getIndex());
  case MachineOperand::MO_GlobalAddress:
    addValue(Operand.getGlobal());
    return add(Operand.getOffset());
  case MachineOperand::MO_ExternalSymbol:
    addText(Operand.getSymbolName());
    return add(Operand.getOffset());
  case MachineOperand::MO_RegisterMask: {
    unsigned Count = MF.getSubtarget().getRegisterInfo()->getNumRegs();
    return addArray(
        ArrayRef(Operand.getRegMask(), MachineOperand::getRegMaskSize(Count)));
  }
  case MachineOperand::MO_Metadata:
    return add(Operand.getMetadata());
  case MachineOperand::MO_MCSymbol:
    return add(Operand.getMCSymbol());
  case MachineOperand::MO_IntrinsicID:
    return add(Operand.getIntrinsicID());
  case MachineOperand::MO_Predicate:
    return add(Operand.getPredicate());
  default:
    return addUnhashed();
  }
}

void addAccess(const MachineMemOperand &Access, const MachineFunction &MF) {
  AAMDNodes Aliasing = Access.getAAInfo();
  add(uint64_t(Access.getFlags()) << 32 |
          unsigned(Access.getSyncScopeID()) << 24 |
          unsigned(Access.getSuccessOrdering()) << 16 |
          unsigned(Access.getFailureOrdering()) << 8 |
          Log2(Access.getBaseAlign()),
      Access.getMemoryType().getUniqueRAWLLTData(), Access.getOffset(),
      Access.getAddrSpace(), Access.getRanges(), Access.getPseudoValue());
  if (Aliasing)
    addArray(ArrayRef(Aliasing));
  addReference(Access.getValue());
  if (auto *Slot = dyn_cast_or_null<FixedStackPseudoSourceValue>(
          Access.getPseudoValue()))
    addFrameIndex(Slot->getFrameIndex(), MF);
}

void addInstruction(const MachineInstr &MI, const MachineFunction &MF) {
  add(uint64_t(MI.getOpcode()) << 32 | MI.getFlags(),
      uint64_t(MI.getNumOperands()) << 32 | MI.peekDebugInstrNum(),
      MI.getDebugLoc().getAsMDNode());
  for (const MachineOperand &Operand : MI.operands())
    addOperand(Operand, MF);
  for (const MachineMemOperand *Access : MI.memoperands())
    addAccess(*Access, MF);
  if (MI.getPreInstrSymbol() || MI.getPostInstrSymbol() ||
      MI.getHeapAllocMarker() || MI.getPCSections() || MI.getMMRAMetadata() ||
      MI.getCFIType())
    addUnhashed();
#if LLVM_VERSION_MAJOR >= 22
  if (MI.getDeactivationSymbol())
    addUnhashed();
#endif
}

} // namespace

Fingerprint fingerprint(const Module &M) {
  for (const GlobalVariable &Variable : M.globals()) {
    add(&Variable, Variable.hasName(), Variable.getAttributes());
    addAttachments(Variable);
  }
  add(M.alias_size(), M.ifunc_size());
  for (const NamedMDNode &Named : M.named_metadata())
    for (const MDNode *Node : Named.operands())
      add(Node);
  for (const Function &F : M)
    add(F.getAttributes(), F.hasName());
  return finish();
}

Fingerprint fingerprint(const Function &F) {
  // What a pass declares while it works on a function goes at the module's end.
  const Module &M = *F.getParent();
  add(&*M.rbegin(), M.global_empty() ? nullptr : &*std::prev(M.global_end()));
  addValue(&F);
  add(F.getFunctionType(), F.getAttributes(), F.getLinkage(), F.getVisibility(),
      F.getDLLStorageClass(), F.isDSOLocal(), F.getUnnamedAddr(),
      F.getCallingConv(), F.getAlign().valueOrOne(), bool(F.getAlign()));
  addText(F.getSection());
  addText(F.getPartition());
  addText(F.hasComdat() ? F.getComdat()->getName() : "");
  addAttachments(F);
  addValue(F.hasPersonalityFn() ? F.getPersonalityFn() : nullptr);
  if (F.hasGC() || F.hasPrefixData() || F.hasPrologueData())
    addUnhashed();
  for (const Argument &Parameter : F.args())
    addValue(&Parameter);
  for (const BasicBlock &Block : F) {
    addValue(&Block);
    for (const BasicBlock *Predecessor : predecessors(&Block))
      add(Predecessor);
    for (const Instruction &I : Block) {
      addValue(&I);
      add(I.getRawSubclassOptionalData(), I.getNumOperands());
      for (const Value *Operand : I.operand_values())
        addOperandValue(Operand);
      addSpecialState(I);
      addAttachments(I);
      for (const DbgRecord &Record : I.getDbgRecordRange())
        addDebugRecord(Record);
    }
  }
  return finish();
}

Fingerprint fingerprint(const MachineBasicBlock &Block) {
  const MachineFunction &MF = *Block.getParent();
  add(Block.getBasicBlock(), Block.getAddressTakenIRBlock());
  add(Block.getNumber(), Block.getAlignment(), Block.getCallFrameSize(),
      Block.getSectionID().Type, Block.getSectionID().Number,
      bits(Block.isMachineBlockAddressTaken(), Block.isEHPad(),
           Block.isInlineAsmBrIndirectTarget(), Block.isEHFuncletEntry(),
           Block.isEHScopeEntry(), Block.hasSuccessorProbabilities(),
           MF.getRegInfo().tracksLiveness()),
      Block.pred_size(), Block.succ_size());
  if (Block.getBBID() || Block.getIrrLoopHeaderWeight())
    addUnhashed();
  for (const MachineBasicBlock *Predecessor : Block.predecessors())
    add(Predecessor->getNumber());
  for (auto Edge = Block.succ_begin(); Edge != Block.succ_end(); ++Edge)
    add((*Edge)->getNumber(),
        MachineBranchProbabilityInfo().getEdgeProbability(&Block, Edge));
  for (const auto &LiveIn : Block.liveins_dbg())
    add(unsigned(LiveIn.PhysReg), LiveIn.LaneMask.getAsInteger());
  for (const MachineInstr &MI : Block.instrs())
    addInstruction(MI, MF);
  return finish();
}

Fingerprint fingerprint(const MachineInstr &MI) {
  addInstruction(MI, *MI.getMF());
  return finish();
}

} // namespace probe
