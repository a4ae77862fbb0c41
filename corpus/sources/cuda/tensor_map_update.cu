// Editing a tensor map on the device.
// Build: nvcc sm_90a
#include <cuda/ptx>
using namespace cuda::ptx;

__global__ void retarget(void* map, void* base, int width, long stride) {
  __shared__ alignas(128) char draft[128];
  tensormap_replace_global_address(space_shared, draft, base);
  tensormap_replace_rank(space_shared, draft, 1);
  tensormap_replace_box_dim(space_shared, draft, n32_t<0>(), 64);
  tensormap_replace_global_dim(space_shared, draft, n32_t<1>(), width);
  tensormap_replace_global_stride(space_global, map, n32_t<0>(), stride);
  tensormap_replace_swizzle_mode(space_global, map, n32_t<3>());
  tensormap_cp_fenceproxy(sem_release, scope_gpu, map, draft, n32_t<128>());
  fence_proxy_tensormap_generic(sem_acquire, scope_gpu, map, n32_t<128>());
}
