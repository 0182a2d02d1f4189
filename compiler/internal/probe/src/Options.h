// The options that llc declares itself, and what they configure.
#ifndef PROBE_OPTIONS_H
#define PROBE_OPTIONS_H

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/TargetParser/Triple.h"
#include <memory>
#include <string>

namespace llvm {
class Target;
class TargetMachine;
} // namespace llvm

namespace probe {

extern llvm::cl::opt<std::string> Language, ChosenTriple, NewPMPipeline;
extern llvm::cl::opt<bool> DisableVerify, DisableLibCalls, DiscardNames,
    EnableNewPM;
extern llvm::cl::list<std::string> RunPasses;

/// Spells a triple as modules and target machines take it.
inline auto tripleArgument(const llvm::Triple &Settled) {
#if LLVM_VERSION_MAJOR >= 21
  return Settled;
#else
  return Settled.str();
#endif
}

/// Returns the target that the flags choose, given the source's own triple,
/// and sets Settled. Without such a target, returns null and sets Error.
const llvm::Target *settleTarget(llvm::StringRef SourceTriple,
                                 llvm::Triple &Settled, std::string &Error);

std::unique_ptr<llvm::TargetMachine>
createTargetMachine(const llvm::Target &Backend, const llvm::Triple &Settled,
                    llvm::StringRef Features);

} // namespace probe

#endif
