// The last thread reads past the end of a shared array.
#include "planted.cuh"

__global__ void rotate(int* data, bool is_mended) {
  __shared__ int values[64];
  __shared__ int weights[64];
  values[threadIdx.x] = data[threadIdx.x];
  weights[63 - threadIdx.x] = 1;
  __syncthreads();
  const int next = values[is_mended ? (threadIdx.x + 1) % 64 : threadIdx.x + 1];  // The bug.
  data[threadIdx.x] = next * weights[threadIdx.x];
}

void run(bool is_mended) {
  int* data = upload(counting(64));
  rotate<<<1, 64>>>(data, is_mended);
  EXPECT(download(data, 64) == table(64, [](int i) { return (i + 1) % 64; }));
}
