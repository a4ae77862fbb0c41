// Loops and a switch that lanes leave at different times.
// Build: amdgcn gfx942 -O3
// Build: amdgcn gfx950 -Os
#include "device.h"

KERNEL void divergence(const unsigned* next, unsigned* out) {
  unsigned sum = 0;
  for (unsigned at = thread(); at != 0 && sum < 1000; at = next[at]) {
    switch (at % 4) {
      case 0:
        sum += next[at + 1];
        break;
      case 1:
        sum *= 3;
        break;
      case 2:
        continue;
      default:
        out[at] = sum;
    }
  }
  out[thread()] = sum;
}
