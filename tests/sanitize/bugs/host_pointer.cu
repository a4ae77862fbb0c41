// A kernel is given the host's copy of its input.
#include "planted.cuh"

__global__ void twice(const int* in, int* out) {
  out[threadIdx.x] = 2 * in[threadIdx.x];  // The bug.
}

void run(bool is_mended) {
  const std::vector<int> values = counting(64);
  int* out = allocate<int>(64);
  twice<<<1, 64>>>(is_mended ? upload(values) : values.data(), out);
  EXPECT(download(out, 64) == table(64, [](int i) { return 2 * i; }));
}
