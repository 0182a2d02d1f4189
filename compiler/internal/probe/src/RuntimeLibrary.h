// The analysis of runtime library calls, which both pass managers need from
// LLVM 22 on.
#ifndef PROBE_RUNTIME_LIBRARY_H
#define PROBE_RUNTIME_LIBRARY_H

#include "Pipelines.h"
#include "Versions.h"
#include "llvm/Analysis/RuntimeLibcallInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace probe {

/// Makes a RuntimeLibraryAnalysis or a RuntimeLibraryInfoWrapper. Their options
/// are moving into the module, one by one.
template <class Analysis> Analysis *newRuntimeLibrary(const Compilation &C) {
  const llvm::Triple &Triple = C.Module.getTargetTriple();
  return firstThatCompiles(
      C.Machine.Options,
      PROBE_CHOICE(new Analysis(Triple, It.ExceptionModel, It.FloatABIType,
                                It.EABIVersion, It.MCOptions.ABIName,
                                It.VecLib)),
      PROBE_CHOICE(new Analysis(It.ExceptionModel, It.EABIVersion,
                                It.MCOptions.ABIName, It.VecLib)),
      PROBE_CHOICE(new Analysis(It.MCOptions.ABIName, It.VecLib)));
}

} // namespace probe

#endif
