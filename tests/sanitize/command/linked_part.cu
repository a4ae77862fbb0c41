#include <cstdio>

#include "linked.cuh"

__device__ int offset;

static __device__ int bias = 100;

static __device__ __noinline__ int adjust(int x) {
  return x + bias;
}

__device__ int look_up(const int* table, int index) {
  return adjust(table[index]);  // The overrun.
}

__global__ void prepare(int* out) {
  printf("part says %s\n", "two");
  out[1] = doubled(offset + 3);
}
