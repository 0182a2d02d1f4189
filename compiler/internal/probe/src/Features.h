// The parts of what the probe shows. Each hook serves one. If a hook does not
// match an LLVM, the build leaves out all the hooks of its feature, and of the
// features that need it. features/features.go says which those are.
#ifndef PROBE_FEATURES_H
#define PROBE_FEATURES_H

#include <cstring>

// The build defines these. The first has a space on each side of every name.
// The second has a feature and the name of a hook in turn, and ends with null.
extern "C" const char probeLostFeatures[];
extern "C" const char *const probeUnmatchedHooks[];

namespace probe::has {

#define PROBE_FEATURE(Name)                                                    \
  inline const bool Name = !strstr(probeLostFeatures, " " #Name " ")

PROBE_FEATURE(Passes);
PROBE_FEATURE(RequiredPasses);
PROBE_FEATURE(QuickPrinting);
PROBE_FEATURE(Figures);
PROBE_FEATURE(Culprits);
PROBE_FEATURE(SourceLines);
PROBE_FEATURE(DAGs);
PROBE_FEATURE(Trace);
PROBE_FEATURE(DAGSteps);
PROBE_FEATURE(TypeSteps);
PROBE_FEATURE(NodeLookups);
PROBE_FEATURE(MachineInstrs);
PROBE_FEATURE(Schedules);
PROBE_FEATURE(Allocation);
PROBE_FEATURE(GlobalISelSteps);
PROBE_FEATURE(Lineage);

} // namespace probe::has

#endif
