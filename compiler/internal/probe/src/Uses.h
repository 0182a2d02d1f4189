// The uses of a node, which LLVM 20 began to list in place of its users.
#ifndef PROBE_USES_H
#define PROBE_USES_H

#include "llvm/CodeGen/SelectionDAGNodes.h"

namespace probe {

template <class Visitor> void forEachUse(const llvm::SDNode &N, Visitor Visit) {
  for (auto Use = N.use_begin(); Use != N.use_end(); ++Use)
#if LLVM_VERSION_MAJOR >= 20
    Visit(*Use);
#else
    Visit(Use.getUse());
#endif
}

} // namespace probe

#endif
