// The fp4, fp6 and block-scaled mma of sm_120a.
// Build: nvcc sm_120a

#define MMA(form, scales)                               \
  asm("mma.sync.aligned." form                          \
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, " \
      "{%0, %1, %2, %3}" scales ";"                     \
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)      \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(scale))
#define SCALES ", %10, {0, 0}, %10, {0, 1}"

__global__ void products(uint4 a, uint2 b, float4 c, unsigned scale, float4* out) {
  MMA("m16n8k32.row.col.kind::f8f6f4.f32.e3m2.e2m1.f32", "");
  MMA("m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", SCALES);
  MMA("m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3", SCALES);
  out[threadIdx.x] = c;
}
