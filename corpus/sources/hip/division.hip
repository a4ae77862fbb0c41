// Division of floats, doubles and integers.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
#include "device.h"

KERNEL void division(float* singles, double* doubles, int* words, unsigned long* longs) {
  const unsigned i = thread();
  singles[i] /= singles[i + 256];
  doubles[i] /= doubles[i + 256];
  words[i] %= words[i + 256];
  longs[i] /= longs[i + 256];
}
