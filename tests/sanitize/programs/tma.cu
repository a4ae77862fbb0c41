// TMA loads and stores the tiles of a matrix whose sizes are no multiple of the tile's.
#include <cuda.h>
#include <cuda/ptx>

#include "host.cuh"

namespace ptx = cuda::ptx;

constexpr int rows = 21;
constexpr int columns = 44;
constexpr int side = 16;

__global__ void negate(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) int tile[side * side];
  __shared__ std::uint64_t full;
  const int corner[] = {static_cast<int>(blockIdx.x) * side, static_cast<int>(blockIdx.y) * side};
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 1);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full,
                                   sizeof tile);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &map, corner, &full);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&full, 0)) {
  }
  tile[threadIdx.x] = -tile[threadIdx.x];
  ptx::fence_proxy_async();
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &map, corner, tile);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}

int main() {
  int* data = upload(counting(rows * columns));
  const cuuint64_t sizes[] = {columns, rows};
  const cuuint64_t pitch = columns * sizeof(int);
  const cuuint32_t box[] = {side, side};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map;
  EXPECT(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, data, sizes, &pitch, box,
                                steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                                CU_TENSOR_MAP_L2_PROMOTION_NONE,
                                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS);
  negate<<<dim3(3, 2), side * side>>>(map);
  EXPECT(download(data, rows * columns) == table(rows * columns, [](int i) { return -i; }));
}
