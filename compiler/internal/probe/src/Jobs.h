// What a forked child can be asked to do. Each job reads its source from
// stdin and ends the process.
#ifndef PROBE_JOBS_H
#define PROBE_JOBS_H

namespace probe {

/// Registers LLVM's targets and passes. The server does this once, and nothing
/// more: a compile in the server would fix options for all later children.
void initializeLLVM();

/// Parses llc's command line, and ends the process if it is wrong.
void parseOptions(int Argc, const char *const *Argv);

/// Does what llc does, and reports every stage. Only in a batch can it return.
void compile();

/// Reports the targets, and the processors and features of the chosen one.
[[noreturn]] void describeSubtarget();

} // namespace probe

#endif
