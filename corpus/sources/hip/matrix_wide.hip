// MFMA in f32 and f64, each result feeding the next.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
// Build: amdgcn gfx950 -O3
#include "device.h"

KERNEL void matrix_wide(Vector<float, 4>* singles, Vector<double, 4>* doubles) {
  Vector<float, 4> s = singles[thread()];
  s = __builtin_amdgcn_mfma_f32_16x16x4f32(s.x, s.y, s, 0, 0, 0);
  singles[thread()] = __builtin_amdgcn_mfma_f32_4x4x1f32(s.z, s.w + 1, s, 0, 0, 0);
  Vector<double, 4> d = doubles[thread()];
  d = __builtin_amdgcn_mfma_f64_16x16x4f64(d.x, d.y, d, 0, 0, 0);
  d.x = __builtin_amdgcn_mfma_f64_4x4x4f64(d.y, d.z, d.x, 0, 0, 0);
  doubles[thread()] = d * d.x + 1;
}
