// Conversions to and from e4m3 and e5m2.
// Build: nvcc sm_89
#include <cuda_fp8.h>

template <class Pair>
__global__ void requantize(const float2* in, Pair* narrow, __half2* wide) {
  narrow[0] = Pair(in[0]);
  narrow[1] = Pair(wide[0]);
  wide[1] = static_cast<__half2>(narrow[2]);
}

template __global__ void requantize(const float2*, __nv_fp8x2_e4m3*, __half2*);
template __global__ void requantize(const float2*, __nv_fp8x2_e5m2*, __half2*);
