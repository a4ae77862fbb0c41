// Dense mma.sync on f16, bf16, tf32 and f64.
// Build: nvcc sm_80
// Build: clang sm_80 -O2

#define MMA(form)                                       \
  asm("mma.sync.aligned." form                          \
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, " \
      "{%0, %1, %2, %3};"                               \
      : "+f"(c.x), "+f"(c.y), "+f"(c.z), "+f"(c.w)      \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))

__global__ void products(uint4 a, uint2 b, float4 c, float4* out) {
  MMA("m16n8k16.row.col.f32.f16.f16.f32");
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32");
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32");
  out[threadIdx.x] = c;
}

__global__ void doubles(double a, double b, double2* c) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(c->x), "+d"(c->y)
      : "d"(a), "d"(b));
}
