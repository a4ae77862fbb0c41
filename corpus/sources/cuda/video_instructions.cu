// Scalar and SIMD video instructions, with operand selectors.
// Build: nvcc sm_75

#define VIDEO(text) asm(text ";" : "=r"(*out++) : "r"(a), "r"(b), "r"(c))

__global__ void video(int a, int b, int c, int* out) {
  VIDEO("vadd.s32.u32.s32.sat %0, %1.b0, %2.h1");
  VIDEO("vsub.s32.s32.s32.sat %0.h1, %1.h0, %2.b3, %3");
  VIDEO("vabsdiff.u32.u32.u32.add %0, %1, %2, %3");
  VIDEO("vshl.u32.u32.u32.clamp %0, %1, %2.b1");
  VIDEO("vmad.s32.s32.u32.sat.shr7 %0, -%1.h0, %2.b2, %3");
  VIDEO("vset.s32.u32.lt.max %0, %1, %2, %3");
  VIDEO("vavrg2.u32.u32.u32 %0.h0, %1.h10, %2.h32, %3");
  VIDEO("vmin4.s32.u32.u32.add %0.b310, %1.b0123, %2.b4444, %3");
  VIDEO("vset4.u32.u32.ne %0, %1, %2, %3");
}
