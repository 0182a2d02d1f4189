#include <stddef.h>
#include <stdint.h>

static uint32_t table[64];
_Thread_local int calls;
extern void report(const char *what, double value);

float dot(const float *a, const float *b, size_t n) {
  float sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

int step(int op, int x, int64_t *wide) {
  calls++;
  switch (op) {
  case 0: return x / 7;
  case 1: return table[x & 63]++;
  case 2: report("wide", *wide / 3.0); return 0;
  case 3: return __builtin_popcountll(*wide);
  case 4: *wide = *wide << x | 1; break;
  case 5: return x < 0 ? -x : x;
  }
  return -1;
}
