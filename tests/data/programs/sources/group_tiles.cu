// For each thread: its warp's sum, its octet's maximum, and the mask and sum of its key's peers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

extern "C" __global__ void group_tiles(const int* in, int* sums, int* maxima, unsigned* peers,
                                       int* peer_sums) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto octet = cg::tiled_partition<8>(warp);
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = in[thread];
  const int key = x & 3;
  sums[thread] = cg::reduce(warp, x, cg::plus<int>());
  maxima[thread] = cg::reduce(octet, x, cg::greater<int>());
  peers[thread] = warp.match_any(key);
  peer_sums[thread] = cg::reduce(cg::labeled_partition(warp, key), x, cg::plus<int>());
}
