// Special functions and float decomposition from libdevice.
// Build: nvcc sm_89

__global__ void special(const float* in, float* out, int* exponent) {
  out[0] = erff(in[0]);
  out[1] = log1pf(in[1]);
  out[2] = cbrtf(in[2]);
  out[3] = frexpf(in[3], exponent);
  out[4] = fmodf(in[4], in[5]);
  out[5] = hypotf(in[6], in[7]);
}
