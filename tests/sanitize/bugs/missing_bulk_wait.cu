// A tile is refilled while a bulk store may still be reading it.
#include <cuda/ptx>

#include "planted.cuh"

namespace ptx = cuda::ptx;

__global__ void count(int* out, bool is_mended) {
  __shared__ alignas(16) int tile[64];
  for (int first = 0; first < 128; first += 64) {
    tile[threadIdx.x] = first + threadIdx.x;  // The bug.
    ptx::fence_proxy_async();
    __syncthreads();
    if (threadIdx.x == 0) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + first, tile, sizeof tile);
      ptx::cp_async_bulk_commit_group();
      if (is_mended || first > 0) {
        ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
      }
    }
    __syncthreads();
  }
}

void run(bool is_mended) {
  int* out = allocate<int>(128);
  count<<<1, 64>>>(out, is_mended);
  EXPECT(download(out, 128) == counting(128));
}
