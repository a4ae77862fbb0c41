// Counting barriers and named barriers.
// Build: nvcc sm_75

__global__ void barriers(int* io) {
  const int flag = io[threadIdx.x];
  io[0] = __syncthreads_count(flag) + __syncthreads_and(flag) + __syncthreads_or(flag);
  if (threadIdx.x < 32) {
    asm volatile("bar.arrive 1, 64;");
    asm volatile("barrier.cta.arrive.aligned %0, 96;" ::"r"(flag));
  } else {
    asm volatile("bar.sync 1, 64;");
    __barrier_sync_count(2, 96);
  }
  __barrier_sync(3);
}
