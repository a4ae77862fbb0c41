// A sorting network with barriers in nested loops.
// Build: nvcc sm_88

__global__ void sort(unsigned* keys) {
  __shared__ unsigned held[256];
  const unsigned self = threadIdx.x;
  held[self] = keys[self];
  for (unsigned size = 2; size <= blockDim.x; size *= 2) {
    for (unsigned step = size / 2; step > 0; step /= 2) {
      __syncthreads();
      const unsigned other = self ^ step;
      const unsigned mine = held[self];
      const unsigned theirs = held[other];
      __syncthreads();
      held[self] = (self < other) == ((self & size) == 0) ? min(mine, theirs) : max(mine, theirs);
    }
  }
  keys[self] = held[self];
}
