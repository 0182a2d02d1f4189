// A function's text, told as a script that makes it from its last one. Each
// step starts with a number: 2n is followed by n new bytes, and 2n + 1 by the
// offset of n bytes to copy.
#ifndef PROBE_TEXTCHANGE_H
#define PROBE_TEXTCHANGE_H

#include "Fingerprints.h"
#include "llvm/ADT/SmallString.h"

namespace probe {

class TextChange {
public:
  /// Appends new text, and returns its hash.
  uint64_t insert(llvm::StringRef Text);

  /// Appends a part of the last text.
  void copy(uint64_t From, uint64_t Count);

  /// Of the text so far.
  uint64_t size() const { return Size; }

  llvm::StringRef script();

  /// Equal for equal texts. Whoever makes the change sets this.
  Fingerprint Hash;

private:
  void addNumber(uint64_t Number);
  void endCopy();

  llvm::SmallString<512> Script;
  uint64_t Size = 0, CopyFrom = 0, CopyCount = 0;
};

} // namespace probe

#endif
