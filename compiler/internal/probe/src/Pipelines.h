// The two pass managers that llc can run.
#ifndef PROBE_PIPELINES_H
#define PROBE_PIPELINES_H

namespace llvm {
class MIRParser;
class Module;
class TargetLibraryInfoImpl;
class TargetMachine;
class raw_pwrite_stream;
} // namespace llvm

namespace probe {

/// A parsed and verified source, ready for its passes.
struct Compilation {
  llvm::Module &Module;
  llvm::MIRParser *MIR; // null unless the source is MIR
  llvm::TargetMachine &Machine;
  llvm::TargetLibraryInfoImpl &Library;
  llvm::raw_pwrite_stream &Output;
};

/// Returns only in a batch, and only if all went well.
void runLegacyPipeline(Compilation &C);
[[noreturn]] void runNewPipeline(Compilation &C);

/// Exits as llc does once all passes have run.
[[noreturn]] void finish(Compilation &C);

} // namespace probe

#endif
