// Checked, saturating and odd-width integer arithmetic.
// Build: clang sm_75 -O2

int checked(long a, long b, long* product, unsigned* sum) {
  return __builtin_mul_overflow(a, b, product) + __builtin_add_overflow(sum[0], sum[1], sum);
}

short saturated(short a, short b) {
  return __builtin_elementwise_add_sat(a, b);
}

unsigned long scrambled(unsigned long x, int n) {
  return __builtin_rotateleft64(__builtin_bswap64(x), n);
}

void multiply(unsigned _BitInt(96) * io) {
  io[0] = io[1] * io[2] + 1;
}
