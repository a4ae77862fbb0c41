// A double-buffered pipeline of cp.async.
// Build: nvcc sm_80
// Build: nvcc sm_89 -lineinfo
#include <cuda_pipeline.h>

__global__ void stream(const float4* in, float* out, int tiles) {
  __shared__ float4 stages[2][128];
  __shared__ float bias[128];
  __pipeline_memcpy_async(&bias[threadIdx.x], out + threadIdx.x, 4);
  __pipeline_memcpy_async(&stages[0][threadIdx.x], in + threadIdx.x, 16, 8);
  __pipeline_commit();
#pragma unroll 1
  for (int tile = 1; tile < tiles; ++tile) {
    __pipeline_memcpy_async(&stages[tile % 2][threadIdx.x], in + tile * 128 + threadIdx.x, 16);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    out[threadIdx.x] += stages[(tile - 1) % 2][threadIdx.x].y + bias[threadIdx.x];
  }
}
