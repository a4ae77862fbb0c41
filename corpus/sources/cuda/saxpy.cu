// A grid-stride loop with one fused multiply-add.
// Build: nvcc sm_75
// Build: nvcc sm_80 -G
// Build: nvcc sm_121a -lineinfo
// Build: clang sm_75 -O2
// Build: clang sm_80 -O0

__global__ void saxpy(int n, float a, const float* __restrict__ x, float* __restrict__ y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    y[i] = a * x[i] + y[i];
  }
}
