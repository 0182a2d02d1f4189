// Notes the line on which the parser found each IR instruction.
#ifndef PROBE_SOURCELINES_H
#define PROBE_SOURCELINES_H

namespace llvm {
class Instruction;
} // namespace llvm

namespace probe {

/// Brackets the parsing of the source.
void watchParser(bool IsParsing);

/// Returns the line on which an instruction starts, from 1, or 0 if it was not
/// parsed from text.
unsigned sourceLine(const llvm::Instruction &I);

} // namespace probe

#endif
