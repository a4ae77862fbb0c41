// The tcgen05 products: plain, block-scaled and weight-stationary.
// Build: nvcc sm_110a

#define MMA(form, operands)                                 \
  asm volatile(                                             \
      "{ .reg .pred add; setp.ne.u32 add, %5, 0;\n"         \
      "tcgen05.mma" form " [%0], " operands "; }" ::"r"(d), \
      "l"(a), "l"(b), "r"(shape), "r"(extra), "r"(accumulate))

__global__ void products(unsigned d, long a, long b, unsigned shape, unsigned extra,
                         int accumulate) {
  __shared__ long done;
  MMA(".cta_group::1.kind::f16", "%1, %2, %3, add");
  MMA(".cta_group::1.kind::tf32", "[%4], %2, %3, {%4, %4, %4, %4}, add");
  MMA(".sp.cta_group::1.kind::f8f6f4", "%1, %2, [%4], %3, add");
  MMA(".cta_group::1.kind::mxf4.block_scale.scale_vec::2X", "%1, %2, %3, [%4], [%4], add");
  MMA(".ws.cta_group::1.kind::i8.collector::b0::fill", "%1, %2, %3, add");
  asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%0];" ::"l"(&done));
}
