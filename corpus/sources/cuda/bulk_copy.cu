// Bulk copies and reductions, completed by an mbarrier or a group.
// Build: nvcc sm_90
#include <cuda/ptx>
using namespace cuda::ptx;

__global__ void relay(const int* in, int* out) {
  __shared__ alignas(16) int tile[256];
  __shared__ uint64_t full;
  mbarrier_init(&full, 1);
  fence_mbarrier_init(sem_release, scope_cluster);
  mbarrier_arrive_expect_tx(sem_release, scope_cta, space_shared, &full, sizeof(tile));
  cp_async_bulk(space_cluster, space_global, tile, in, sizeof(tile), &full);
  while (!mbarrier_try_wait_parity(&full, 0)) {
  }
  fence_proxy_async(space_shared);
  cp_async_bulk(space_global, space_shared, out, tile, sizeof(tile));
  cp_reduce_async_bulk(space_global, space_shared, op_max, out + 256, tile, sizeof(tile));
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group_read(n32_t<0>());
}
