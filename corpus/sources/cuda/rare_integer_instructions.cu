// Integer instructions that compilers seldom choose.
// Build: nvcc sm_80

#define APPLY(text) asm volatile(text ";" : "=r"(*out++) : "r"(a), "r"(b), "r"(c))

__global__ void rare(int a, int b, int c, int* out) {
  APPLY("lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) ^ 0xaa");
  APPLY("bfi.b32 %0, %1, %2, %3, 5");
  APPLY("bfe.s32 %0, %1, %2, 7");
  APPLY("bfind.shiftamt.u32 %0, %1");
  APPLY("bmsk.wrap.b32 %0, %1, %2");
  APPLY("szext.clamp.s32 %0, %1, %2");
  APPLY("prmt.b32.rc16 %0, %1, %2, %3");
  APPLY("cnot.b32 %0, %1");
  APPLY("slct.u32.s32 %0, %1, %2, %3");
  APPLY("set.lo.u32.u32 %0, %1, %2");
  APPLY("mad24.hi.sat.s32 %0, %1, %2, %3");
  APPLY("mad.lo.cc.u32 %0, %1, %2, %3");
  APPLY("madc.hi.cc.u32 %0, %1, %2, %3");
  APPLY("subc.u32 %0, %1, %2");
  APPLY("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3");
}
