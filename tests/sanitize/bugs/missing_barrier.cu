// No barrier separates the writes of a tile from its reads.
#include "planted.cuh"

__global__ void reverse(int* data, bool is_mended) {
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];  // The other line.
  if (is_mended) {
    __syncthreads();
  }
  data[threadIdx.x] = tile[127 - threadIdx.x];  // The bug.
}

void run(bool is_mended) {
  int* data = upload(counting(128));
  reverse<<<1, 128>>>(data, is_mended);
  EXPECT(download(data, 128) == table(128, [](int i) { return 127 - i; }));
}
