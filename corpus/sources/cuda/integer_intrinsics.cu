// High and 24-bit products, averages and sums of differences.
// Build: nvcc sm_80

__global__ void products(const int* in, int* out, long long* wide) {
  const int a = in[0];
  const int b = in[1];
  out[0] = __mulhi(a, b);
  out[1] = __umulhi(a, b);
  out[2] = __mul24(a, b);
  out[3] = __umul24(a, b);
  out[4] = __sad(a, b, in[2]);
  out[5] = __usad(a, b, in[2]);
  out[6] = __hadd(a, b);
  out[7] = __urhadd(a, b);
  out[8] = abs(a);
  wide[0] = __mul64hi(wide[0], wide[1]);
  wide[1] = __umul64hi(wide[2], wide[3]);
  wide[2] = llabs(wide[4]);
}
