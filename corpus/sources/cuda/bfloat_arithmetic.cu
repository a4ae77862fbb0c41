// Scalar and paired bf16 arithmetic, which is native only from sm_90.
// Build: nvcc sm_80
// Build: nvcc sm_90
#include <cuda_bf16.h>

__global__ void scalars(const __nv_bfloat16* in, __nv_bfloat16* out, double d) {
  const __nv_bfloat16 a = in[0];
  const __nv_bfloat16 b = in[1];
  out[0] = a * b - a;
  out[1] = __hmax(__habs(a), -b);
  out[2] = a >= b ? htanh_approx(a) : hfloor(b);
  out[3] = __double2bfloat16(d);
  out[4] = __short2bfloat16_rz(__bfloat162int_rn(a));
}

__global__ void pairs(__nv_bfloat162* io, float2 f) {
  const __nv_bfloat162 a = __float22bfloat162_rn(f);
  io[0] = __hfma2_relu(a, io[1], a + io[2]);
  io[1] = __hne2(a, io[3]);
}
