#include "TextChange.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace probe {

uint64_t TextChange::insert(StringRef Text) {
  endCopy();
  addNumber(Text.size() << 1);
  Script.append(Text);
  Size += Text.size();
  return xxh3_64bits(Text);
}

void TextChange::copy(uint64_t From, uint64_t Count) {
  if (From != CopyFrom + CopyCount) {
    endCopy();
    CopyFrom = From;
  }
  CopyCount += Count;
  Size += Count;
}

StringRef TextChange::script() {
  endCopy();
  return Script;
}

void TextChange::addNumber(uint64_t Number) {
  uint8_t Bytes[10];
  Script.append(Bytes, Bytes + encodeULEB128(Number, Bytes));
}

void TextChange::endCopy() {
  if (!CopyCount)
    return;
  addNumber(CopyCount << 1 | 1);
  addNumber(CopyFrom);
  CopyFrom += std::exchange(CopyCount, 0);
}

} // namespace probe
