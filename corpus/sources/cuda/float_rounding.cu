// Single-precision arithmetic in each rounding mode.
// Build: nvcc sm_75
// Build: nvcc sm_89 -ftz=true

__global__ void rounded(const float* in, float* out) {
  const float a = in[0];
  const float b = in[1];
  const float c = in[2];
  out[0] = __fadd_rd(a, b) + __fadd_ru(a, c) + __fsub_rz(b, c);
  out[1] = __fmul_rd(a, b) + __fmul_rn(a, c) + __fmul_rz(b, c);
  out[2] = __fmaf_rd(a, b, c) + __fmaf_ru(a, b, c) + __fmaf_rz(a, b, c);
  out[3] = __fdiv_rz(a, b) + __frcp_ru(c);
  out[4] = __fsqrt_rd(a) + __frsqrt_rn(b);
  out[5] = __saturatef(a) + copysignf(b, c) + fminf(a, b) + fmaxf(fabsf(a), -c);
}
