// Sparse mma, with and without ordered metadata.
// Build: nvcc sm_86

#define MMA(variant, form)                         \
  asm("mma." variant ".sync.aligned." form         \
      " {%0, %1, %2, %3}, {%4, %5}, {%6, %7}, "    \
      "{%0, %1, %2, %3}, %8, 0x1;"                 \
      : "+r"(c.x), "+r"(c.y), "+r"(c.z), "+r"(c.w) \
      : "r"(a.x), "r"(a.y), "r"(b.x), "r"(b.y), "r"(metadata))

__global__ void products(uint2 a, uint2 b, uint4 c, unsigned metadata, uint4* out) {
  MMA("sp", "m16n8k16.row.col.f32.f16.f16.f32");
  MMA("sp::ordered_metadata", "m16n8k8.row.col.f32.tf32.tf32.f32");
  MMA("sp::ordered_metadata", "m16n8k32.row.col.s32.s8.s8.s32");
  out[threadIdx.x] = c;
}
