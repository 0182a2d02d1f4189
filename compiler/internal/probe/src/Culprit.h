// Finds the instruction or node that an error of LLVM's is about.
#ifndef PROBE_CULPRIT_H
#define PROBE_CULPRIT_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm {
class DiagnosticInfo;
} // namespace llvm

namespace probe {

/// Only a detailed compile knows ids and lines.
struct Culprit {
  enum { Unknown, Instruction, Node, MachineInstr } Kind = Unknown;
  unsigned ID = 0;
  unsigned Line = 0;    // in the source, of an instruction that was parsed
  unsigned Ordinal = 0; // of a machine instruction in its function, from 1
  std::string Function = {};
  bool IsInlineAsm = false; // may be known where the rest is not
};

/// Returns what an error or a fallback is about. Info is null for a fatal one.
Culprit culpritOf(const llvm::DiagnosticInfo *Info, llvm::StringRef Message);

/// Forgets what LLVM has named, once the diagnostic that named it is over.
void forgetCulprit();

/// Brackets the parsing of the source and its verification.
void watchVerifier(bool IsVerifying);

} // namespace probe

#endif
