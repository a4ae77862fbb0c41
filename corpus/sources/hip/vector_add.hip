// The least kernel, for every generation.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
// Build: amdgcn gfx950 -O3
// Build: amdgcn gfx942 -O0
// Build: amdgcn gfx942 -O2 -g
// Build: amdgcn gfx900 -O3
// Build: amdgcn gfx1030 -O3
// Build: amdgcn gfx1100 -O3
// Build: amdgcn gfx1201 -O3
#include "device.h"

KERNEL void vector_add(const float* a, const float* b, float* c, unsigned n) {
  const unsigned i = global_thread();
  if (i < n) {
    c[i] = a[i] + b[i];
  }
}
