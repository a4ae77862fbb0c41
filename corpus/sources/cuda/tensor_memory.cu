// Allocating, loading, storing and copying tensor memory.
// Build: nvcc sm_100a
#include <cuda/ptx>
using namespace cuda::ptx;

__global__ void round_trip(uint32_t* io, uint64_t descriptor) {
  __shared__ uint32_t base;
  tcgen05_alloc(cta_group_1, &base, 32);
  tcgen05_relinquish_alloc_permit(cta_group_1);
  tcgen05_fence_before_thread_sync();
  __syncthreads();
  tcgen05_fence_after_thread_sync();
  uint32_t values[2] = {io[0], io[1]};
  tcgen05_st_32x32b(base, values);
  tcgen05_wait_st();
  tcgen05_cp_128x256b(cta_group_1, base, descriptor);
  tcgen05_shift_down(cta_group_1, base);
  tcgen05_ld_16x128b(values, base);
  tcgen05_wait_ld();
  io[threadIdx.x] = values[0] + values[1];
  tcgen05_dealloc(cta_group_1, base, 32);
}
