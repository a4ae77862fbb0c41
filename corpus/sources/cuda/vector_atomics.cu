// Half-precision, vector and 128-bit atomics.
// Build: nvcc sm_90
#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct alignas(16) Tagged {
  void* pointer;
  long version;
};

__global__ void halves(__half* h, __half2* h2, __nv_bfloat16* b, __nv_bfloat162* b2) {
  h[1] = atomicAdd(h, h[2]);
  atomicAdd(h2, h2[1]);
  atomicAdd(b, b[1]);
  atomicAdd(b2, b2[1]);
}

__global__ void vectors(float2* f2, float4* f4, Tagged* tagged) {
  atomicAdd(f2, f2[1]);
  f4[2] = atomicAdd(f4, f4[1]);
  tagged[3] = atomicCAS(tagged, tagged[1], atomicExch(tagged + 4, tagged[2]));
}
