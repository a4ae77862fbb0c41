// A bulk store reads what threads wrote, with a barrier but no proxy fence.
#include <cuda/ptx>

#include "planted.cuh"

namespace ptx = cuda::ptx;

__global__ void count(int* out, bool is_mended) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // The other line.
  if (is_mended) {
    ptx::fence_proxy_async();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out, tile, sizeof tile);  // The bug.
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}

void run(bool is_mended) {
  int* out = allocate<int>(64);
  count<<<1, 64>>>(out, is_mended);
  EXPECT(download(out, 64) == counting(64));
}
