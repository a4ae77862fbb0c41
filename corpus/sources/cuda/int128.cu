// 128-bit integers, which compile to carry chains.
// Build: nvcc sm_90
// Build: clang sm_90 -O2

__global__ void wide_integers(const __int128* in, __int128* out, int shift, double* real) {
  const __int128 a = in[0];
  const __int128 b = in[1];
  out[0] = a + b;
  out[1] = a - b;
  out[2] = a * b;
  out[3] = a >> shift;
  out[4] = a < b ? a : b;
  *real = static_cast<long>(a >> 64);
}
