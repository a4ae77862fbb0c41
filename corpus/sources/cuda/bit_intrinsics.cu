// Counting, reversing, permuting and funnel-shifting bits.
// Build: nvcc sm_86
// Build: clang sm_80 -O2

__global__ void bits(const unsigned* in, const unsigned long long* wide, unsigned* out) {
  const unsigned a = in[0];
  const unsigned b = in[1];
  out[0] = __popc(a) + __popcll(wide[0]);
  out[1] = __clz(a) + __clzll(wide[0]);
  out[2] = __ffs(a) + __ffsll(wide[0]);
  out[3] = __brev(a) ^ __brevll(wide[1]);
  out[4] = __byte_perm(a, b, 0x5140);
  out[5] = __funnelshift_l(a, b, in[2]);
  out[6] = __funnelshift_rc(a, b, in[2]);
  out[7] = __fns(a, b, 2);
  out[8] = (a >> 5) & 0x7ff;
}
