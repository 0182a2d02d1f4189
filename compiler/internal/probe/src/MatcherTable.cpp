#include "MatcherTable.h"

#if PROBE_READS_MATCHER_TABLE

#include "llvm/CodeGen/SelectionDAGISel.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;

namespace probe {

using ISel = SelectionDAGISel;

/// LLVM 22 dropped the two forms of EmitStringInteger when it began to write
/// integers as signed LEB128. Before, their lowest bit was the sign.
constexpr bool HasSignedLEB128 =
    ISel::OPC_EmitRegister - ISel::OPC_EmitInteger == 5;

unsigned TableReader::twoBytes() {
  unsigned Low = byte();
  return Low | byte() << 8;
}

uint64_t TableReader::number() {
  unsigned Size;
  uint64_t Number = decodeULEB128(Table.data() + Offset, &Size, Table.end());
  Offset += Size;
  return Number;
}

int64_t TableReader::signedNumber() {
  if (HasSignedLEB128) {
    unsigned Size;
    int64_t Number = decodeSLEB128(Table.data() + Offset, &Size, Table.end());
    Offset += Size;
    return Number;
  }
  uint64_t Rotated = number();
  if (Rotated == 1)
    return INT64_MIN;
  return Rotated & 1 ? -(Rotated >> 1) : Rotated >> 1;
}

unsigned TableReader::type() {
  return sizeof(MVT::SimpleValueType) == 1 ? byte() : number();
}

ArrayRef<uint8_t> TableReader::bytes(unsigned Count) {
  ArrayRef<uint8_t> Taken = Table.drop_front(Offset).take_front(Count);
  Offset += Taken.size();
  return Taken;
}

TableBranch TableReader::branch(TableEntry::Operation Of) {
  uint64_t Size = number();
  if (Size == 0)
    return {};
  int64_t Case = 0;
  if (Of != TableEntry::Scope)
    Case = Of == TableEntry::SwitchOpcode ? twoBytes() : type();
  return {unsigned(std::min<uint64_t>(Offset + Size, Table.size())), Case};
}

TableEntry TableReader::entry() {
  // Only the table's closing 0 stands in its last byte.
  return Offset + 1 < Table.size() ? decode(byte()) : TableEntry{};
}

/// Passes over the flags, types and operands of an EmitNode.
void TableReader::skipNode(unsigned Opcode) {
  unsigned Types;
  if (Opcode >= ISel::OPC_EmitNode0Chain) {
    Types = Opcode - ISel::OPC_EmitNode0Chain;
  } else if (Opcode > ISel::OPC_EmitNode2) {
    Types = Opcode + 1 - ISel::OPC_EmitNode1None;
  } else {
    byte();
    Types =
        Opcode == ISel::OPC_EmitNode ? byte() : Opcode - ISel::OPC_EmitNode0;
  }
  while (Types--)
    type();
  for (unsigned Operands = byte(); Operands > 0; --Operands)
    number();
}

TableEntry TableReader::decode(unsigned Opcode) {
  using E = TableEntry;
  auto Is = [&](unsigned First, unsigned Last) {
    return First <= Opcode && Opcode <= Last;
  };
  // Most opcodes are followed by short forms, which stand for the numbers
  // from 0.
  auto NumberAfter = [&](unsigned Long) -> unsigned {
    return Opcode == Long ? byte() : Opcode - Long - 1;
  };
  auto OnNode = [](E::Operation Does, int64_t Value = 0) {
    return E{Does, E::None, E::None, Value};
  };
  auto OnChild = [](E::Operation Does, unsigned Child, int64_t Value = 0) {
    return E{Does, Child, E::None, Value};
  };

  switch (Opcode) {
  case ISel::OPC_Scope:
    return {E::Scope};
  case ISel::OPC_SwitchOpcode:
    return {E::SwitchOpcode};
  case ISel::OPC_SwitchType:
    return {E::SwitchType};
  case ISel::OPC_RecordNode:
    return {E::Record};
  case ISel::OPC_MoveParent:
    return {E::MoveParent};
  case ISel::OPC_CheckSame:
    return OnNode(E::CheckSame, byte());
  case ISel::OPC_CheckOpcode:
    return OnNode(E::CheckOpcode, twoBytes());
  case ISel::OPC_CheckType:
    return OnNode(E::CheckType, type());
  case ISel::OPC_CheckTypeI32:
    return OnNode(E::CheckType, MVT::i32);
  case ISel::OPC_CheckTypeI64:
    return OnNode(E::CheckType, MVT::i64);
  case ISel::OPC_CheckTypeRes:
    return {E::CheckType, E::None, byte(), type()};
  case ISel::OPC_CheckInteger:
    return OnNode(E::CheckInteger, signedNumber());
  case ISel::OPC_CheckCondCode:
    return OnNode(E::CheckCondCode, byte());
  case ISel::OPC_CheckChild2CondCode:
    return OnChild(E::CheckCondCode, 2, byte());
  case ISel::OPC_CheckValueType:
    return OnNode(E::CheckValueType, type());
  case ISel::OPC_CheckAndImm:
    return OnNode(E::CheckAndImm, number());
  case ISel::OPC_CheckOrImm:
    return OnNode(E::CheckOrImm, number());
  case ISel::OPC_CheckImmAllOnesV:
    return {E::CheckAllOnes};
  case ISel::OPC_CheckImmAllZerosV:
    return {E::CheckAllZeros};
  case ISel::OPC_CheckFoldableChainNode:
    return {E::CheckFoldable};
  case ISel::OPC_CheckPatternPredicateTwoByte:
    return OnNode(E::CheckSubtarget, twoBytes());
  case ISel::OPC_CheckPredicateWithOperands:
    bytes(byte());
    return OnNode(E::CheckNodeWithOperands, byte());
  case ISel::OPC_EmitMergeInputChains:
    return {E::MergeChains, E::None, E::None, 0, bytes(byte())};
  case ISel::OPC_EmitRegister:
  case ISel::OPC_EmitRegister2:
    type();
    bytes(Opcode == ISel::OPC_EmitRegister ? 1 : 2);
    return {E::Other};
  case ISel::OPC_EmitRegisterI32:
  case ISel::OPC_EmitRegisterI64:
    bytes(1);
    return {E::Other};
  case ISel::OPC_EmitNodeXForm:
    bytes(2);
    return {E::Other};
  case ISel::OPC_EmitCopyToRegTwoByte:
    bytes(3);
    return {E::Other};
  case ISel::OPC_CompleteMatch:
    return {E::CompleteMatch};
  }

  if (Is(ISel::OPC_RecordChild0, ISel::OPC_RecordChild7))
    return OnChild(E::Record, Opcode - ISel::OPC_RecordChild0);
  if (Is(ISel::OPC_RecordMemRef, ISel::OPC_MoveChild - 1))
    return {E::Other};
  if (Is(ISel::OPC_MoveChild, ISel::OPC_MoveChild7))
    return OnChild(E::MoveChild, NumberAfter(ISel::OPC_MoveChild));
  if (Is(ISel::OPC_MoveSibling, ISel::OPC_MoveSibling7))
    return OnChild(E::MoveSibling, NumberAfter(ISel::OPC_MoveSibling));

  if (Is(ISel::OPC_CheckChild0Same, ISel::OPC_CheckChild3Same))
    return OnChild(E::CheckSame, Opcode - ISel::OPC_CheckChild0Same, byte());
  if (Is(ISel::OPC_CheckChild0Type, ISel::OPC_CheckChild7Type))
    return OnChild(E::CheckType, Opcode - ISel::OPC_CheckChild0Type, type());
  if (Is(ISel::OPC_CheckChild0TypeI32, ISel::OPC_CheckChild7TypeI32))
    return OnChild(E::CheckType, Opcode - ISel::OPC_CheckChild0TypeI32,
                   MVT::i32);
  if (Is(ISel::OPC_CheckChild0TypeI64, ISel::OPC_CheckChild7TypeI64))
    return OnChild(E::CheckType, Opcode - ISel::OPC_CheckChild0TypeI64,
                   MVT::i64);
  if (Is(ISel::OPC_CheckChild0Integer, ISel::OPC_CheckChild4Integer))
    return OnChild(E::CheckInteger, Opcode - ISel::OPC_CheckChild0Integer,
                   signedNumber());

  if (Is(ISel::OPC_CheckPatternPredicate, ISel::OPC_CheckPatternPredicate7))
    return OnNode(E::CheckSubtarget,
                  NumberAfter(ISel::OPC_CheckPatternPredicate));
  if (Is(ISel::OPC_CheckPredicate, ISel::OPC_CheckPredicate7))
    return OnNode(E::CheckNode, NumberAfter(ISel::OPC_CheckPredicate));
  if (Is(ISel::OPC_CheckComplexPat, ISel::OPC_CheckComplexPat7))
    return {E::CheckComplexPattern, E::None, E::None,
            NumberAfter(ISel::OPC_CheckComplexPat), bytes(1)};

  if (Is(ISel::OPC_EmitMergeInputChains1_0,
         ISel::OPC_EmitMergeInputChains1_2)) {
    static constexpr uint8_t Numbers[] = {0, 1, 2};
    return {E::MergeChains, E::None, E::None, 0,
            Numbers[Opcode - ISel::OPC_EmitMergeInputChains1_0]};
  }
  if (Is(ISel::OPC_EmitInteger, ISel::OPC_EmitRegister - 1)) {
    constexpr unsigned StringInteger = ISel::OPC_EmitInteger + 5;
    if (Opcode == ISel::OPC_EmitInteger || Opcode == StringInteger)
      type();
    HasSignedLEB128 ? signedNumber() : number();
    return {E::Other};
  }
  if (Is(ISel::OPC_EmitConvertToTarget, ISel::OPC_EmitConvertToTarget7)) {
    NumberAfter(ISel::OPC_EmitConvertToTarget);
    return {E::Other};
  }
  if (Is(ISel::OPC_EmitCopyToReg, ISel::OPC_EmitCopyToReg7)) {
    NumberAfter(ISel::OPC_EmitCopyToReg);
    bytes(1);
    return {E::Other};
  }
  if (Is(ISel::OPC_EmitNode, ISel::OPC_EmitNode2Chain)) {
    E Entry = OnNode(E::EmitNode, twoBytes());
    skipNode(Opcode);
    return Entry;
  }
  if (Is(ISel::OPC_MorphNodeTo, ISel::OPC_CompleteMatch - 1))
    return OnNode(E::MorphNode, twoBytes());
  return {};
}

} // namespace probe

#endif
