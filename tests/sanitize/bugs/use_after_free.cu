// A buffer is freed before the kernel that reads it, and another takes its place.
#include "planted.cuh"

__global__ void twice(const int* in, int* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // The bug.
}

void run(bool is_mended) {
  int* in = upload(counting(64));
  if (!is_mended) {
    OK(cudaFree(in));
  }
  int* out = upload(counting(64));
  twice<<<1, 64>>>(in, out);
  EXPECT(download(out, 64) == table(64, [](int i) { return 2 * i; }));
}
