// Conversions to and from fp4, fp6 and the e8m0 scale.
// Build: nvcc sm_100a
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

template <class Pair>
__global__ void requantize(const float2* in, Pair* narrow, __half2* wide) {
  narrow[0] = Pair(in[0]);
  wide[0] = static_cast<__half2>(narrow[1]);
}

template __global__ void requantize(const float2*, __nv_fp4x2_e2m1*, __half2*);
template __global__ void requantize(const float2*, __nv_fp6x2_e2m3*, __half2*);
template __global__ void requantize(const float2*, __nv_fp6x2_e3m2*, __half2*);

__global__ void scales(float2 in, __nv_fp8x2_e8m0* scale, __nv_bfloat162* wide) {
  scale[0] = __nv_fp8x2_e8m0(in);
  wide[0] = static_cast<__nv_bfloat162>(scale[1]);
}
