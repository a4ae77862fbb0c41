// Bytes and halves: SDWA, op_sel, packed arithmetic and partial loads.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
#include "device.h"

KERNEL void small_types(Vector<unsigned char, 4>* bytes, Vector<_Float16, 2>* pairs,
                        const _Float16* singles, Vector<short, 2>* shorts) {
  const unsigned i = thread();
  bytes[i] = bytes[i] * bytes[i + 256] + bytes[i].wzyx;
  const Vector<_Float16, 2> gathered = {singles[i], singles[3 * i]};
  pairs[i] = pairs[i] * gathered + gathered.yx;
  shorts[i] = __builtin_elementwise_max(shorts[i], shorts[i + 256]) >> 1;
}
