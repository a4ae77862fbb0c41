// 8-bit and sparse matrix instructions.
// Build: amdgcn gfx942 -O3
// Build: amdgcn gfx950 -O3
#include "device.h"

KERNEL void matrix_narrow(const long* bytes, Vector<float, 4>* sums, Vector<int, 4>* counts,
                          const Vector<_Float16, 8>* dense) {
  const long a = bytes[thread()];
  const long b = bytes[thread() + 64];
  Vector<float, 4> sum = __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(a, b, sums[thread()], 0, 0, 0);
  const Vector<_Float16, 8> right = dense[thread()];
  sums[thread()] = __builtin_amdgcn_smfmac_f32_16x16x32_f16(right.lo, right, sum, a, 0, 0);
  counts[thread()] = __builtin_amdgcn_mfma_i32_16x16x32_i8(a, b, counts[thread()], 0, 0, 0) + 1;
}
