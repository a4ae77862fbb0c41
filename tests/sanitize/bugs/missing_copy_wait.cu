// A barrier does not wait for cp.async.
#include <cuda_pipeline.h>

#include "planted.cuh"

__global__ void reverse(const int* in, int* out, bool is_mended) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // The other line.
  __pipeline_commit();
  if (is_mended) {
    __pipeline_wait_prior(0);
  }
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];  // The bug.
}

void run(bool is_mended) {
  int* out = allocate<int>(64);
  reverse<<<1, 64>>>(upload(counting(64)), out, is_mended);
  EXPECT(download(out, 64) == table(64, [](int i) { return 63 - i; }));
}
