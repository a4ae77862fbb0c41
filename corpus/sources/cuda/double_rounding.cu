// Double-precision arithmetic in each rounding mode.
// Build: nvcc sm_80

__global__ void rounded(const double* in, double* out) {
  const double a = in[0];
  const double b = in[1];
  const double c = in[2];
  out[0] = __dadd_rd(a, b) + __dsub_ru(a, c) + __dmul_rz(b, c);
  out[1] = __fma_rd(a, b, c) + __fma_ru(a, b, c);
  out[2] = __ddiv_rz(a, b) + __drcp_rn(c) + __dsqrt_ru(a);
  out[3] = __hiloint2double(__double2loint(a), __double2hiint(b));
  out[4] = floor(a) + ceil(b) + trunc(c) + rint(a) + fmin(b, c);
}
