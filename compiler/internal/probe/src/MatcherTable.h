// Decodes the table that TableGen makes of a target's patterns, and that
// SelectionDAGISel::SelectCodeCommon interprets.
#ifndef PROBE_MATCHERTABLE_H
#define PROBE_MATCHERTABLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Config/llvm-config.h"
#include <cstdint>

/// The encodings change between releases. A newer LLVM has no candidates.
#ifndef PROBE_READS_MATCHER_TABLE
#define PROBE_READS_MATCHER_TABLE (LLVM_VERSION_MAJOR <= 22)
#endif

namespace probe {

/// One opcode of the table with its operands, whichever way it was shortened.
struct TableEntry {
  enum Operation {
    Unreadable,
    // Each of these is followed by its Branches.
    Scope,
    SwitchOpcode,
    SwitchType,
    // These move through the DAG.
    Record,
    MoveChild,
    MoveSibling,
    MoveParent,
    // These compare a node with Value.
    CheckSame,
    CheckOpcode,
    CheckType,
    CheckInteger,
    CheckCondCode,
    CheckValueType,
    CheckAndImm,
    CheckOrImm,
    CheckAllOnes,
    CheckAllZeros,
    // These call the target's code of the number Value.
    CheckSubtarget,
    CheckNode,
    CheckNodeWithOperands,
    CheckComplexPattern,
    // These look at the DAG around the pattern.
    CheckFoldable,
    MergeChains,
    // The first two make the instruction Value. The last two end a pattern.
    EmitNode,
    MorphNode,
    CompleteMatch,
    // It cannot fail, and makes no instruction.
    Other,
  };
  static constexpr unsigned None = ~0u;

  Operation Does = Unreadable;
  unsigned Child = None;  // the operand that is meant, not the node itself
  unsigned Result = None; // the result that is meant
  int64_t Value = 0;
  llvm::ArrayRef<uint8_t> Records = {}; // the recorded nodes that are meant
};

/// One alternative of a scope or a switch. It has no End after the last.
struct TableBranch {
  unsigned End = 0;
  int64_t Case = 0; // the opcode or the type, in a switch
};

/// A place in the table. Reading moves it on, and never leaves the table.
class TableReader {
public:
  explicit TableReader(llvm::ArrayRef<uint8_t> Table) : Table(Table) {}

  TableEntry entry();
  TableBranch branch(TableEntry::Operation Of);

  unsigned Offset = 0;

private:
  uint8_t byte() { return Offset < Table.size() ? Table[Offset++] : 0; }
  unsigned twoBytes();
  uint64_t number();
  int64_t signedNumber();
  unsigned type();
  llvm::ArrayRef<uint8_t> bytes(unsigned Count);

  TableEntry decode(unsigned Opcode);
  void skipNode(unsigned Opcode);

  llvm::ArrayRef<uint8_t> Table;
};

} // namespace probe

#endif
