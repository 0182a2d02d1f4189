#ifndef PROBE_CONFINE_H
#define PROBE_CONFINE_H

#include <sys/resource.h>

namespace probe {

enum ExitCode { OutOfMemory = 86, BadRequest = 87, OutOfStack = 88 };

/// Sets every limit on a child. Afterwards it can open no file, and make no
/// process or socket.
void confine(rlim_t Memory, rlim_t Output);

} // namespace probe

#endif
