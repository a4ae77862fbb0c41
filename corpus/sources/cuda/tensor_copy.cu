// Tensor copies of several ranks, with multicast and reduction.
// Build: nvcc sm_90a
#include <cuda.h>
#include <cuda/ptx>
using namespace cuda::ptx;

__global__ void relay(const __grid_constant__ CUtensorMap map, int x, int y) {
  __shared__ alignas(128) char tile[1024];
  __shared__ uint64_t full;
  const int line[] = {x};
  const int plane[] = {x, y};
  const int five[] = {x, y, 0, 1, 2};
  const uint16_t both_blocks = 3;
  mbarrier_init(&full, 1);
  cp_async_bulk_tensor(space_cluster, space_global, tile, &map, five, &full);
  cp_async_bulk_tensor(space_cluster, space_global, tile, &map, plane, &full, both_blocks);
  const uint64_t state = mbarrier_arrive(&full);
  while (!mbarrier_try_wait(sem_acquire, scope_cluster, &full, state, 1000)) {
  }
  cp_async_bulk_tensor(space_global, space_shared, &map, line, tile);
  cp_reduce_async_bulk_tensor(space_global, space_shared, op_add, &map, plane, tile);
  cp_async_bulk_commit_group();
  cp_async_bulk_wait_group(n32_t<0>());
}
