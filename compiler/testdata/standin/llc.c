// Stands in for an llc with assertions: it replays a log if it is asked for
// debug output, and misbehaves on request. The test defines LOG.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    if (!strcmp(argv[i], "--version"))
      puts("LLVM version 21.1.8\n  Optimized build with assertions.");
    if (strstr(argv[i], "-debug-only=isel"))
      fputs(LOG, stderr);
    if (!strcmp(argv[i], "-crash"))
      raise(SIGSEGV);
    if (!strcmp(argv[i], "-hang"))
      pause();
    while (!strcmp(argv[i], "-flood"))
      printf("%65535s\n", "");
  }
  return 0;
}
