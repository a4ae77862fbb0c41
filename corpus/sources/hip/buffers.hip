// Buffer loads and stores, through a descriptor that a lane has computed.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
#include "device.h"

KERNEL void buffers(float* data, const int* sizes) {
  const int bytes = __builtin_amdgcn_readfirstlane(sizes[thread()]);
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, bytes, 0x20000);
  const auto first = __builtin_amdgcn_raw_buffer_load_b128(buffer, thread() * 16, 0, 0);
  const auto second = __builtin_amdgcn_raw_buffer_load_b128(buffer, thread() * 16 + 2048, bytes, 0);
  __builtin_amdgcn_raw_buffer_store_b128(first + second, buffer, thread() * 16, 0, 0);
  __builtin_amdgcn_raw_buffer_store_b128(first * second, buffer, thread() * 32, 0, 0);
}
