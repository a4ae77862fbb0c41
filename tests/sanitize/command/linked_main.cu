// With linked_part.cu, a program for separate compilation. Both files have a private function and a
// private variable of the same names, and an instance of the same template.
#include <cstdio>

#include "linked.cuh"

static __device__ int bias = 1000;

static __device__ __noinline__ int adjust(int x) {
  return x + bias;
}

__global__ void combine(int* out, int index) {
  printf("main says %s\n", "one");
  out[0] = adjust(doubled(offset)) + look_up(out, index);
}

int main(int argc, char**) {
  int* out = nullptr;
  cudaMallocManaged(&out, 2 * sizeof(int));
  const int seven = 7;
  cudaMemcpyToSymbol(offset, &seven, sizeof seven);
  prepare<<<1, 1>>>(out);
  combine<<<1, 1>>>(out, argc > 1 ? 2 : 1);
  if (cudaDeviceSynchronize() != cudaSuccess) {
    return 3;
  }
  printf("%d\n", out[0]);
}
