// LDS and barriers in a loop.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
#include "device.h"

KERNEL void block_sum(const int* in, int* out) {
  SHARED int partial[256];
  partial[thread()] = in[global_thread()];
#pragma nounroll
  for (unsigned step = 128; step > 0; step /= 2) {
    synchronize();
    if (thread() < step) {
      partial[thread()] += partial[thread() + step];
    }
  }
  if (thread() == 0) {
    out[block()] = partial[0];
  }
}
