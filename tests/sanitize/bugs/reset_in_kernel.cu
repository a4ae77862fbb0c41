// One block clears a total that the others may already have added to.
#include "planted.cuh"

__global__ void sum(const int* values, int* total, bool is_mended) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (!is_mended && i == 0) {
    *total = 0;  // The other line.
  }
  __syncthreads();
  atomicAdd(total, values[i]);  // The bug.
}

void run(bool is_mended) {
  int* total = upload(std::vector{0});
  sum<<<4, 32>>>(upload(counting(128)), total, is_mended);
  EXPECT(download(total, 1)[0] == 127 * 64);
}
