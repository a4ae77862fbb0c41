// Calls, flat pointers, a stack and a table of constants.
// Build: amdgcn gfx90a -O2
// Build: amdgcn gfx942 -O2
#include "device.h"

__attribute__((constant)) const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

DEVICE __attribute__((noinline)) int weigh(const int* values, unsigned index) {
  return values[index] * primes[index % 8];
}

KERNEL void calls(int* data) {
  int own[8];
  for (int i = 0; i < 8; ++i) {
    own[i] = data[thread() + i];
  }
  data[thread()] = weigh(own, thread() % 8) + weigh(data, block());
}
