// Hashes of all that LLVM's printers read. Passes change code and say that they
// did not, and LLVM's structural hashes leave fields out; but most passes
// change little, and hashing costs a small part of printing.
//
// Objects that never change, such as types and metadata, count by address. So
// fingerprints of machine code compare only while the IR stays as it is.
#ifndef PROBE_FINGERPRINTS_H
#define PROBE_FINGERPRINTS_H

#include <cstdint>
#include <utility>

namespace llvm {
class Function;
class MachineBasicBlock;
class MachineInstr;
class Module;
} // namespace llvm

namespace probe {

/// Equal fingerprints mean equal text. Code with a rare construct that is not
/// hashed gets a new fingerprint each time.
using Fingerprint = std::pair<uint64_t, uint64_t>;

/// A function's text also depends on its module, which numbers its attribute
/// groups, metadata and unnamed globals.
Fingerprint fingerprint(const llvm::Module &M);
Fingerprint fingerprint(const llvm::Function &F);
Fingerprint fingerprint(const llvm::MachineBasicBlock &Block);
Fingerprint fingerprint(const llvm::MachineInstr &MI);

} // namespace probe

#endif
