// The mbarrier instructions behind cuda::barrier.
// Build: nvcc sm_80
// Build: nvcc sm_90
#include <cuda/barrier>
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void phases(int* io) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) {
    init(&barrier, blockDim.x);
  }
  __syncthreads();
  auto token = barrier.arrive();
  io[threadIdx.x] += 1;
  barrier.wait(cuda::std::move(token));
  barrier.arrive_and_drop();
}
