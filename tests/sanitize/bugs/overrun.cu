// The bounds check lets one thread too many through.
#include "planted.cuh"

__global__ void count(int* out, int size, bool is_mended) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (is_mended ? i < size : i <= size) {
    out[i] = i;  // The bug.
  }
}

void run(bool is_mended) {
  int* out = allocate<int>(1000);
  count<<<8, 128>>>(out, 1000, is_mended);
  EXPECT(download(out, 1000) == counting(1000));
}
