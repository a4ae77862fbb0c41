// DPP, permutes, swizzles and reads of one lane.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
// Build: amdgcn gfx950 -O3
#include "device.h"

template <int control>
DEVICE int moved(int value) {
  return __builtin_amdgcn_update_dpp(0, value, control, 0xF, 0xF, false);
}

KERNEL void lane_exchange(int* data) {
  int sum = data[thread()];
  sum += moved<0x111>(sum);
  sum += moved<0x112>(sum);
  sum += moved<0x142>(sum);
  sum ^= __builtin_amdgcn_ds_bpermute((thread() ^ 32) * 4, sum);
  sum -= __builtin_amdgcn_ds_swizzle(sum, 0x041F);
  sum += __builtin_amdgcn_readlane(sum, __builtin_amdgcn_readfirstlane(sum) & 63);
  data[thread()] = sum + __builtin_popcountll(__builtin_amdgcn_ballot_w64(sum > 0));
}
