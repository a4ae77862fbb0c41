// Lanes past the end of the input exit before a shuffle that reads them.
#include "planted.cuh"

__global__ void sum(const int* in, int size, int* out, bool is_mended) {
  if (!is_mended && threadIdx.x >= size) {
    return;
  }
  int total = threadIdx.x < size ? in[threadIdx.x] : 0;
  for (int distance = 16; distance > 0; distance /= 2) {
    total += __shfl_down_sync(~0U, total, distance);  // The bug.
  }
  if (threadIdx.x == 0) {
    *out = total;
  }
}

void run(bool is_mended) {
  int* out = allocate<int>(1);
  sum<<<1, 32>>>(upload(counting(20)), 20, out, is_mended);
  EXPECT(download(out, 1)[0] == 190);
}
