// MFMA in f16, accumulated in a loop and then read.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
// Build: amdgcn gfx950 -O3
#include "device.h"

using Halves = Vector<_Float16, 4>;

KERNEL void matrix_half(const Halves* a, const Halves* b, Vector<float, 16>* large,
                        Vector<float, 4>* small, int depth) {
  Vector<float, 16> wide = {};
  Vector<float, 4> narrow = {};
  for (int k = 0; k < depth; ++k) {
    const Halves left = a[k * 64 + thread()];
    const Halves right = b[k * 64 + thread()];
    wide = __builtin_amdgcn_mfma_f32_32x32x8f16(left, right, wide, 0, 0, 0);
    narrow = __builtin_amdgcn_mfma_f32_16x16x16f16(right, left, narrow, 0, 0, 0);
  }
  large[thread()] = wide * 0.5F;
  small[thread()] = __builtin_amdgcn_mfma_f32_4x4x4f16(a[0], b[0], narrow, 0, 0, 0);
}
