// Dot instructions, chained and then read.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
#include "device.h"

KERNEL void dot_products(int* words, const Vector<_Float16, 2>* halves, float* sums) {
  int sum = __builtin_amdgcn_sdot4(words[thread()], words[thread() + 256], 7, false);
  sum = __builtin_amdgcn_sdot4(words[0], words[1], sum, false);
  words[thread()] = sum * 3;
  sums[thread()] = __builtin_amdgcn_fdot2(halves[thread()], halves[0], sums[thread()], false);
}
