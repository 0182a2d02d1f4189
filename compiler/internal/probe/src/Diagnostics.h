// LLVM's errors, warnings and remarks, as events.
#ifndef PROBE_DIAGNOSTICS_H
#define PROBE_DIAGNOSTICS_H

#include "llvm/ADT/Twine.h"

namespace llvm {
class LLVMContext;
class SMDiagnostic;
} // namespace llvm

namespace probe {

/// Makes report_fatal_error call fail.
void reportFatalErrors();

/// Reports all of a context's diagnostics, and turns its remarks on.
void reportDiagnostics(llvm::LLVMContext &Context);

/// Reports an error at a place in the source.
void reportSourceError(const llvm::SMDiagnostic &Error);

/// Reports an error that ends the compile, and exits.
[[noreturn]] void fail(const llvm::Twine &Message);

} // namespace probe

#endif
