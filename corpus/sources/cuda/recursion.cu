// Direct and mutual recursion.
// Build: nvcc sm_75
// Build: nvcc sm_90 -lineinfo
// Build: clang sm_75 -O1

__device__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__device__ int falling(int n);

__device__ __noinline__ int rising(int n) {
  return n == 0 ? 1 : n - falling(rising(n - 1));
}

__device__ __noinline__ int falling(int n) {
  return n == 0 ? 0 : n - rising(falling(n - 1));
}

__global__ void sequences(int* io) {
  io[0] = fibonacci(io[1]) + rising(io[2]);
}
