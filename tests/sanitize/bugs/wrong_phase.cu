// A loop waits for the first phase of its mbarrier every time.
#include <cuda/ptx>

#include "planted.cuh"

namespace ptx = cuda::ptx;

__global__ void copy(const int* in, int* out, bool is_mended) {
  __shared__ alignas(16) int tile[64];
  __shared__ std::uint64_t full;
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 1);
  }
  __syncthreads();
  for (int turn = 0; turn < 2; ++turn) {
    if (threadIdx.x == 0) {
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full,
                                     sizeof tile);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + 64 * turn, sizeof tile,
                         &full);
    }
    while (!ptx::mbarrier_try_wait_parity(&full, is_mended ? turn : 0)) {  // The other line.
    }
    out[64 * turn + threadIdx.x] = tile[threadIdx.x];  // The bug.
    ptx::fence_proxy_async();
    __syncthreads();
  }
}

void run(bool is_mended) {
  int* out = allocate<int>(128);
  copy<<<1, 64>>>(upload(counting(128)), out, is_mended);
  EXPECT(download(out, 128) == counting(128));
}
