// Conversions between integers and floats in each rounding mode.
// Build: nvcc sm_80
// Build: clang sm_75 -O2

__global__ void to_integers(float f, double d, long long* out) {
  out[0] = __float2int_rn(f);
  out[1] = __float2uint_rd(f);
  out[2] = __float2ll_ru(f);
  out[3] = __float2ull_rz(f);
  out[4] = __double2int_rd(d);
  out[5] = __double2uint_ru(d);
  out[6] = __double2ll_rn(d);
  out[7] = static_cast<short>(f);
  out[8] = static_cast<unsigned char>(d);
}

__global__ void to_floats(int i, long long l, short s, double* out) {
  out[0] = __int2float_rd(i);
  out[1] = __uint2float_ru(i);
  out[2] = __ll2float_rz(l);
  out[3] = __ull2double_rd(l);
  out[4] = s;
  out[5] = __double2float_ru(out[6]);
}
