// The wgmma family, with A in shared memory and in registers.
// Build: nvcc sm_90a

#define WGMMA(form, rest)                                            \
  asm volatile("wgmma.mma_async" form " {%0, %1, %2, %3}, " rest ";" \
               : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)          \
               : "l"(left), "l"(right), "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w))

__global__ void __launch_bounds__(256, 1) products(long left, long right, uint4 a, uint4* io) {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  uint4 d = io[threadIdx.x];
  asm volatile("wgmma.fence.sync.aligned;");
  WGMMA(".sync.aligned.m64n8k16.f32.bf16.bf16", "%4, %5, 1, 1, -1, 0, 1");
  WGMMA(".sync.aligned.m64n8k16.f32.f16.f16", "{%6, %7, %8, %9}, %5, 1, 1, 1, 0");
  WGMMA(".sync.aligned.m64n8k8.f32.tf32.tf32", "%4, %5, 1, 1, 1");
  WGMMA(".sync.aligned.m64n16k32.f16.e4m3.e5m2", "%4, %5, 1, 1, 1");
  WGMMA(".sync.aligned.m64n8k32.s32.s8.u8", "%4, %5, 1");
  WGMMA(".sp.sync.aligned.m64n8k32.f32.f16.f16", "%4, %5, %6, 0, 1, 1, 1, 0, 0");
  asm volatile("wgmma.commit_group.sync.aligned;");
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  io[threadIdx.x] = d;
}
