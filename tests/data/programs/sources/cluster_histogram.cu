// A histogram of bytes whose bins are spread over the shared memory of a cluster of four blocks.
#include <cooperative_groups.h>

constexpr int kBinsPerBlock = 64;

extern "C" __global__ void cluster_histogram(const unsigned char* in, unsigned* totals, int count) {
  extern __shared__ unsigned bins[];
  const auto cluster = cooperative_groups::this_cluster();
  if (threadIdx.x < kBinsPerBlock) {
    bins[threadIdx.x] = 0;
  }
  cluster.sync();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    unsigned* remote = cluster.map_shared_rank(bins, in[i] / kBinsPerBlock);
    atomicAdd(remote + in[i] % kBinsPerBlock, 1);
  }
  cluster.sync();
  if (threadIdx.x < kBinsPerBlock) {
    atomicAdd(totals + cluster.block_rank() * kBinsPerBlock + threadIdx.x, bins[threadIdx.x]);
  }
}
