// The sum and the maximum of each tile of 1024 integers, by two of CUB's algorithms.
#include <cub/block/block_reduce.cuh>
#include <cuda/functional>

constexpr int kThreads = 256;
constexpr int kItems = 4;

extern "C" __global__ void cub_reduce(const int* in, int* sums, int* maxima) {
  using Raking = cub::BlockReduce<int, kThreads, cub::BLOCK_REDUCE_RAKING>;
  using ByWarps = cub::BlockReduce<int, kThreads, cub::BLOCK_REDUCE_WARP_REDUCTIONS>;
  __shared__ Raking::TempStorage raking;
  __shared__ ByWarps::TempStorage by_warps;
  int items[kItems];
  for (int i = 0; i < kItems; ++i) {
    items[i] = in[(blockIdx.x * kItems + i) * kThreads + threadIdx.x];
  }
  const int sum = Raking(raking).Sum(items);
  const int maximum = ByWarps(by_warps).Reduce(items, cuda::maximum<>{});
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = sum;
    maxima[blockIdx.x] = maximum;
  }
}
