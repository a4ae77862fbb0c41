// The mirrored sum of each block's tiles, which come through a two-stage cuda::pipeline.
#include <cooperative_groups.h>
#include <cuda/pipeline>

#pragma nv_diag_suppress static_var_with_dynamic_init

constexpr int kTile = 128;
constexpr int kStages = 2;

extern "C" __global__ void pipeline_copy(const int* in, int* out, int tiles) {
  __shared__ alignas(16) int stages[kStages][kTile];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  const auto block = cooperative_groups::this_thread_block();
  const cuda::aligned_size_t<16> bytes(sizeof(stages[0]));
  auto pipeline = cuda::make_pipeline(block, &state);
  const int* row = in + blockIdx.x * tiles * kTile;
  int fetched = 0;
  int sum = 0;
  for (int t = 0; t < tiles; ++t) {
    for (; fetched < min(tiles, t + kStages); ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % kStages], row + fetched * kTile, bytes, pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    sum += stages[t % kStages][kTile - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
  out[blockIdx.x * kTile + threadIdx.x] = sum;
}
