// Atomics in LDS and in global memory, with fences.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
#include "device.h"

KERNEL void atomics(const unsigned char* values, unsigned* histogram, float* total, long* least) {
  SHARED unsigned counts[256];
  counts[thread()] = 0;
  synchronize();
  __atomic_fetch_add(&counts[values[global_thread()]], 1, __ATOMIC_RELAXED);
  synchronize();
  const unsigned before =
      __atomic_fetch_add(&histogram[thread()], counts[thread()], __ATOMIC_ACQ_REL);
  __atomic_fetch_add(total, static_cast<float>(before), __ATOMIC_RELAXED);
  __atomic_fetch_min(least, static_cast<long>(before), __ATOMIC_SEQ_CST);
}
