// What came with gfx950: longer MFMAs, lane swaps and bf16 conversion.
// Build: amdgcn gfx950 -O3
#include "device.h"

KERNEL void newest(const Vector<__bf16, 8>* in, Vector<__bf16, 4>* out, unsigned* words) {
  const Vector<float, 4> sum =
      __builtin_amdgcn_mfma_f32_16x16x32_bf16(in[thread()], in[thread() + 64], {}, 0, 0, 0);
  out[thread()] = __builtin_convertvector(sum, Vector<__bf16, 4>);
  const auto swapped =
      __builtin_amdgcn_permlane32_swap(words[thread()] + 1, thread(), false, false);
  words[thread()] = swapped[0] - swapped[1];
}
