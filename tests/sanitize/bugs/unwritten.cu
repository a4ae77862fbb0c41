// A fill is given the number of elements in place of the number of bytes.
#include "planted.cuh"

__global__ void accumulate(short* totals) {
  totals[threadIdx.x] += threadIdx.x;  // The bug.
}

void run(bool is_mended) {
  short* totals = allocate<short>(3);
  OK(cudaMemset(totals, 0, is_mended ? 3 * sizeof(short) : 3));
  accumulate<<<1, 3>>>(totals);
  EXPECT(download(totals, 3) == std::vector<short>{0, 1, 2});
}
