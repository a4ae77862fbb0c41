// Scalar and paired f16 arithmetic.
// Build: nvcc sm_80
// Build: clang sm_80 -O2
#include <cuda_fp16.h>

__global__ void scalars(const __half* in, __half* out) {
  const __half a = in[0];
  const __half b = in[1];
  out[0] = __hfma(a, b, a + b);
  out[1] = __hmul_sat(a, -b);
  out[2] = __hfma_relu(a, b, __habs(a));
  out[3] = __hmax_nan(a, b);
  out[4] = a < b ? hexp2(a) : hrint(b);
  out[5] = __int2half_rd(__half2int_rz(a));
}

__global__ void pairs(const __half2* in, __half2* out, unsigned* mask) {
  const __half2 a = in[0];
  const __half2 b = in[1];
  out[0] = __hfma2_sat(a, b, a - b);
  out[1] = __hmin2(a * b, __lowhigh2highlow(a));
  out[2] = __hgtu2(a, b);
  out[3] = h2tanh_approx(a);
  *mask = __hle2_mask(a, b);
}
