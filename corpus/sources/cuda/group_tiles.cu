// Cooperative groups: tiles, scans and coalesced threads.
// Build: nvcc sm_80
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

__global__ void tiles(float* io) {
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  const float value = io[threadIdx.x];
  io[threadIdx.x] = cg::inclusive_scan(tile, value) / cg::reduce(tile, value, cg::plus<float>());
}

__global__ void compact(const int* in, int* out, int* size) {
  if (in[threadIdx.x] != 0) {
    const auto active = cg::coalesced_threads();
    const int base = active.thread_rank() == 0 ? atomicAdd(size, active.size()) : 0;
    out[active.shfl(base, 0) + active.thread_rank()] = threadIdx.x;
  }
}
