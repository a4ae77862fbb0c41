// CUB's block reduction.
// Build: nvcc sm_80
// Build: nvcc sm_90 -lineinfo
#include <cub/block/block_reduce.cuh>

__global__ void total(const float* in, float* out) {
  using Reduce = cub::BlockReduce<float, 128>;
  __shared__ Reduce::TempStorage storage;
  const float sum = Reduce(storage).Sum(in[threadIdx.x]);
  if (threadIdx.x == 0) {
    *out = sum;
  }
}
