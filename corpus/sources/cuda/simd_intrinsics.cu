// Packed byte and halfword intrinsics, and dot products.
// Build: nvcc sm_75
// Build: clang sm_75 -O2

__global__ void packed(const unsigned* in, unsigned* out) {
  const unsigned a = in[0];
  const unsigned b = in[1];
  out[0] = __vadd4(a, b) ^ __vsubss2(a, b);
  out[1] = __vabsdiffu4(a, b) ^ __vavgs2(a, b);
  out[2] = __vcmpgts4(a, b) ^ __vsetleu2(a, b);
  out[3] = __vmaxs2(a, b) ^ __vminu4(a, b);
  out[4] = __vsads4(a, b);
  out[5] = __dp4a(a, b, in[2]) + __dp2a_lo(a, b, in[3]) + __dp2a_hi(int(a), int(b), 1);
}
