// The slow pipeline, whose results come late from gfx942 on.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx950 -O3
#include "device.h"

KERNEL void transcendentals(float* data) {
  const float x = data[thread()];
  const float silu = x * __builtin_amdgcn_rcpf(1 + __builtin_amdgcn_exp2f(-x));
  data[thread()] = __builtin_sqrtf(silu) + __builtin_amdgcn_logf(x) * __builtin_amdgcn_sinf(x);
}
