#pragma once

extern __device__ int offset;

__device__ int look_up(const int* table, int index);
__global__ void prepare(int* out);

template <class T>
__device__ __noinline__ T doubled(T x) {
  return 2 * x;
}
