// A padded tile in static shared memory.
// Build: nvcc sm_75
// Build: nvcc sm_89 -lineinfo
// Build: clang sm_80 -O3 -gline-tables-only

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  const int x = blockIdx.x * 32;
  const int y = blockIdx.y * 32;
  tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * n + x + threadIdx.x];
  __syncthreads();
  out[(x + threadIdx.y) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
