// expect_tx is given a number of elements in place of a number of bytes.
#include <cuda/ptx>

#include "planted.cuh"

namespace ptx = cuda::ptx;

__global__ void copy(const int* in, int* out, bool is_mended) {
  __shared__ alignas(16) int tile[64];
  __shared__ std::uint64_t full;
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 1);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full,
                                   is_mended ? sizeof tile : 64);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in, sizeof tile, &full);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&full, 0)) {  // The bug.
  }
  out[threadIdx.x] = tile[threadIdx.x];
}

void run(bool is_mended) {
  int* out = allocate<int>(64);
  copy<<<1, 64>>>(upload(counting(64)), out, is_mended);
  EXPECT(download(out, 64) == counting(64));
}
