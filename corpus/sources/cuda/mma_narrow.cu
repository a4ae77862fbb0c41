// Dense mma.sync on integers, bits and fp8.
// Build: nvcc sm_89

#define MMA(form)                                       \
  asm("mma.sync.aligned." form                          \
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, " \
      "{%0, %1, %2, %3};"                               \
      : "+r"(c.x), "+r"(c.y), "+r"(c.z), "+r"(c.w)      \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))

__global__ void products(uint4 a, uint2 b, uint4 c, uint4* out) {
  MMA("m16n8k32.row.col.satfinite.s32.s8.u8.s32");
  MMA("m16n8k64.row.col.s32.u4.s4.s32");
  MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc");
  MMA("m16n8k32.row.col.f32.e4m3.e5m2.f32");
  out[threadIdx.x] = c;
}
