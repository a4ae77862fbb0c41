// Atomics on shared memory.
// Build: nvcc sm_80 -lineinfo

__global__ void histogram(const uchar4* pixels, int n, unsigned* bins) {
  __shared__ unsigned counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += 256) {
    const uchar4 pixel = pixels[i];
    atomicAdd(&counts[(pixel.x + 2 * pixel.y + pixel.z) / 4], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}
