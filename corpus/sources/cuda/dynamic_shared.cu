// A tree reduction in dynamic shared memory.
// Build: nvcc sm_80
// Build: nvcc sm_100 -G
// Build: clang sm_90 -O2

extern __shared__ double partial[];

__global__ void block_sum(const double* in, double* out) {
  partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) {
      partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
  }
  if (threadIdx.x == 0) {
    out[blockIdx.x] = partial[0];
  }
}
