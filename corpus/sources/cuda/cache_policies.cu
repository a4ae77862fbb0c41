// Eviction policies, prefetches and discards.
// Build: nvcc sm_80

__global__ void manage(float* data) {
  unsigned long policy;
  asm("createpolicy.fractional.L2::evict_last.L2::evict_unchanged.b64 %0, 0.5;" : "=l"(policy));
  asm volatile("ld.global.L1::no_allocate.L2::cache_hint.L2::128B.f32 %0, [%1], %2;"
               : "=f"(data[1])
               : "l"(data), "l"(policy));
  asm("createpolicy.range.L2::evict_first.b64 %0, [%1], 256, 1024;" : "=l"(policy) : "l"(data));
  asm volatile("red.global.add.L2::cache_hint.f32 [%0], 1.0, %1;" ::"l"(data), "l"(policy));
  asm volatile("prefetch.global.L2::evict_last [%0];" ::"l"(data));
  asm volatile("prefetchu.L1 [%0];" ::"l"(data));
  asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(data));
  asm volatile("discard.global.L2 [%0 + 128], 128;" ::"l"(data));
  asm volatile("ldu.global.f32 %0, [%1];" : "=f"(data[2]) : "l"(data));
}
