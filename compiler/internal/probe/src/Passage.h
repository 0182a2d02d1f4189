// A text in pieces. A large function is compared and reported after every pass,
// and is never put together for that.
#ifndef PROBE_PASSAGE_H
#define PROBE_PASSAGE_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace probe {

inline llvm::XXH128_hash_t hashOf(llvm::StringRef Text) {
  return llvm::xxh3_128bits(llvm::arrayRefFromStringRef(Text));
}

/// Does not own its pieces.
class Passage {
public:
  void add(llvm::StringRef Piece) { add(Piece, hashOf(Piece)); }
  void add(llvm::StringRef Piece, llvm::XXH128_hash_t Hash) {
    Pieces.push_back(Piece);
    Hashes.push_back(Hash);
  }

  llvm::ArrayRef<llvm::StringRef> pieces() const { return Pieces; }

  /// Equal for equal pieces.
  llvm::XXH128_hash_t hash() const {
    return hashOf({reinterpret_cast<const char *>(Hashes.data()),
                   Hashes.size_in_bytes()});
  }

private:
  llvm::SmallVector<llvm::StringRef, 8> Pieces;
  llvm::SmallVector<llvm::XXH128_hash_t, 8> Hashes;
};

} // namespace probe

#endif
