// A block of a cluster may exit while the other still reads its shared memory.
#include "planted.cuh"

__global__ void __cluster_dims__(2) swap(int* out, bool is_mended) {
  __shared__ int own;
  own = blockIdx.x;
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  const auto* others = static_cast<const int*>(__cluster_map_shared_rank(&own, 1 - blockIdx.x));
  out[blockIdx.x] = *others;  // The bug.
  if (is_mended) {
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
  }
}

void run(bool is_mended) {
  int* out = allocate<int>(2);
  swap<<<2, 1>>>(out, is_mended);
  EXPECT(download(out, 2) == std::vector{1, 0});
}
