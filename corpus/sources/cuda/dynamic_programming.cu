// The fused minimum and maximum intrinsics of sm_90.
// Build: nvcc sm_90

__global__ void align(const int* in, int* out, bool* chosen) {
  const int a = in[0];
  const int b = in[1];
  const int c = in[2];
  out[0] = __vimax3_s32_relu(a, b, c);
  out[1] = __viaddmin_s16x2(a, b, c);
  out[2] = __vimin3_u16x2(a, b, c);
  out[3] = __viaddmax_s16x2_relu(a, b, c);
  out[4] = __vibmax_s16x2(a, b, chosen, chosen + 1);
}
