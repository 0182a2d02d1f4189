// Reports the functions, which pass is running, and what it leaves. Both pass
// managers call this.
#ifndef PROBE_STAGES_H
#define PROBE_STAGES_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <functional>

namespace llvm {
class Function;
class MachineFunction;
class Module;

} // namespace llvm

namespace probe {

/// Finds a function's machine code, if it has any yet. The pass manager in use
/// sets this.
extern std::function<const llvm::MachineFunction *(llvm::Function &)>
    FindMachineFunction;

/// Reports a module's definitions. Call this before flags add attributes.
void declareFunctions(llvm::Module &M);

/// Reports a pass and returns its number. A pass that is not Scheduled runs
/// only because another requires it.
unsigned declarePass(llvm::StringRef Argument, llvm::StringRef Title,
                     bool Scheduled);

/// Brackets one run of a pass, on F or else on several functions.
void enterPass(unsigned Pass, llvm::Function *F);
void leavePass();

/// Reports that a function is gone, or has its observer report its text.
void reportFunction(llvm::Function &F);

/// The same for every function that the module has or had.
void reportModule(llvm::Module &M);

/// Reports which bytes of stdout are a function's assembly.
void reportAssembly(llvm::Function &F, uint64_t Begin, uint64_t End);

} // namespace probe

#endif
