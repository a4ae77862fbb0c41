// Reverses each tile of 256 integers, which memcpy_async brings in under a cuda::barrier.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/ptx>

#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int kTile = 256;

extern "C" __global__ void barrier_copy(const int* in, int* out, int tiles) {
  __shared__ alignas(16) int tile[kTile];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  const auto block = cooperative_groups::this_thread_block();
  if (block.thread_rank() == 0) {
    init(&barrier, block.size());
#if __CUDA_ARCH__ >= 900
    cuda::ptx::fence_proxy_async();  // The bulk copy must see the initialized barrier.
#endif
  }
  block.sync();
  for (int t = 0; t < tiles; ++t) {
    const int first = (blockIdx.x * tiles + t) * kTile;
    cuda::memcpy_async(block, tile, in + first, cuda::aligned_size_t<16>(sizeof(tile)), barrier);
    barrier.arrive_and_wait();
    for (int i = threadIdx.x; i < kTile; i += blockDim.x) {
      out[first + i] = tile[kTile - 1 - i];
    }
    barrier.arrive_and_wait();  // The next copy overwrites the tile.
  }
}
