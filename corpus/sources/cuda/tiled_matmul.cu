// A shared-memory matrix product without tensor cores.
// Build: nvcc sm_86
// Build: clang sm_120 -O3

constexpr int tile = 16;

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const int row = blockIdx.y * tile + threadIdx.y;
  const int column = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (int base = 0; base < n; base += tile) {
    left[threadIdx.y][threadIdx.x] = a[row * n + base + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(base + threadIdx.y) * n + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) {
      sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    }
    __syncthreads();
  }
  c[row * n + column] = sum;
}
