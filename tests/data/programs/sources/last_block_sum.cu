// The sum of an array of floats: the block that finishes last adds up the partial sums.
constexpr int kThreads = 128;

__device__ float block_sum(float value) {
  __shared__ float tree[kThreads];
  tree[threadIdx.x] = value;
  __syncthreads();
  for (int step = kThreads / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) {
      tree[threadIdx.x] += tree[threadIdx.x + step];
    }
    __syncthreads();
  }
  return threadIdx.x == 0 ? tree[0] : 0.0f;
}

extern "C" __global__ void last_block_sum(const float* in, float* partials, unsigned* done,
                                          float* out, int count) {
  __shared__ bool is_last;
  float sum = 0.0f;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < count; i += gridDim.x * kThreads) {
    sum += in[i];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = sum;
    __threadfence();  // Releases this partial sum.
    is_last = atomicInc(done, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();  // Acquires the others.
  }
  __syncthreads();
  if (!is_last) {
    return;
  }
  sum = block_sum(threadIdx.x < gridDim.x ? partials[threadIdx.x] : 0.0f);
  if (threadIdx.x == 0) {
    *out = sum;
  }
}
