// Paired f32, three-input maxima, stochastic rounding and 256-bit accesses.
// Build: nvcc sm_100a
// Build: nvcc sm_103a -lineinfo

__global__ void paired(float2* io) {
  io[0] = __ffma2_rn(io[1], __fadd2_rz(io[2], io[3]), __fmul2_rd(io[4], io[5]));
}

__global__ void newer(float a, float b, unsigned noise, short half, float* out, unsigned* packed) {
  asm("max.NaN.abs.f32 %0, %1, %2, %2;" : "=f"(out[0]) : "f"(a), "f"(b));
  asm("add.rn.f32.bf16 %0, %1, %2;" : "=f"(out[1]) : "h"(half), "f"(b));
  asm("redux.sync.min.abs.f32 %0, %1, -1;" : "=f"(out[2]) : "f"(a));
  asm("cvt.rs.relu.f16x2.f32 %0, %1, %2, %3;" : "=r"(packed[0]) : "f"(a), "f"(b), "r"(noise));
  asm("cvt.rn.satfinite.tf32.f32 %0, %1;" : "=r"(packed[1]) : "f"(a));
  asm volatile("st.global.v8.f32 [%0], {%1, %2, %1, %2, %1, _, %1, %2};" ::"l"(out + 8), "f"(a),
               "f"(b));
}
