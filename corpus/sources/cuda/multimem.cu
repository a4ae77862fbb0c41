// Loads, stores and reductions on multimem addresses.
// Build: nvcc sm_90
#include <cuda/ptx>
using namespace cuda::ptx;

__global__ void all_reduce(uint32_t* words, uint64_t* wide, float4* reals) {
  multimem_st(sem_weak, words, multimem_ld_reduce(sem_acquire, scope_sys, op_min, words + 1));
  multimem_red(sem_release, scope_gpu, op_add, wide, uint64_t{1});
  float4 sum;
  asm volatile("multimem.ld_reduce.relaxed.sys.global.add.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(sum.x), "=f"(sum.y), "=f"(sum.z), "=f"(sum.w)
               : "l"(reals));
  asm volatile("multimem.ld_reduce.global.add.acc::f32.bf16x2 %0, [%1];"
               : "=r"(words[2])
               : "l"(words));
  reals[1] = sum;
  fence_proxy_alias();
}
