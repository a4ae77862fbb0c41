// Calls to printf, with arguments of mixed size.
// Build: nvcc sm_75
// Build: nvcc sm_90 -G
// Build: clang sm_80 -O2
#include <cstdio>

__global__ void report(const char* name, float value, long count) {
  printf("start\n");
  printf("%s[%u] = %8.3f after %ld \"steps\"%c", name, threadIdx.x, value, count, '\n');
}
