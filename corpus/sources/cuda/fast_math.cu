// The approximate single-precision functions.
// Build: nvcc sm_75
// Build: nvcc sm_120 --use_fast_math

__global__ void approximate(const float* in, float* out) {
  const float x = in[threadIdx.x];
  out[0] = __sinf(x) + __cosf(x) + __tanf(x);
  out[1] = __expf(x) + __exp10f(x) + exp2f(x);
  out[2] = __logf(x) + __log2f(x) + __powf(x, in[1]);
  out[3] = __fdividef(x, in[2]) + rsqrtf(x) + sqrtf(x) / in[3];
  out[4] = __tanhf(x);
}
