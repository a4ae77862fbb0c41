// OpenCL vectors, swizzles and vector parameters.
// Build: clang sm_80 -O2
// Build: clang sm_100 -O2

__attribute__((noinline)) float8 blend(float8 a, float4 b) {
  return a * b.xxyyzzww + a.s76543210;
}

kernel void vectors(global float8* reals, global uchar16* bytes, short4 bias, global short4* out) {
  reals[0] = blend(reals[1], reals[2].hi);
  bytes[0] = bytes[1].sfedcba9876543210;
  *out = *out > bias ? *out - bias : bias;
}
