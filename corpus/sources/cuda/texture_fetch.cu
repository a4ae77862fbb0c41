// Texture objects of every geometry.
// Build: nvcc sm_75
// Build: clang sm_80 -O2
#include <cuda_runtime.h>

__global__ void sample(cudaTextureObject_t texture, float3 at, float4* out, int4* integers) {
  integers[0] = tex1Dfetch<int4>(texture, threadIdx.x);
  out[0] = tex1D<float4>(texture, at.x);
  out[1] = tex2D<float4>(texture, at.x, at.y);
  out[2] = tex3D<float4>(texture, at.x, at.y, at.z);
  out[3] = tex1DLayered<float4>(texture, at.x, 2);
  out[4] = tex2DLayered<float4>(texture, at.x, at.y, 3);
  out[5] = texCubemap<float4>(texture, at.x, at.y, at.z);
  out[6] = texCubemapLayered<float4>(texture, at.x, at.y, at.z, 1);
}
