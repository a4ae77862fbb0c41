// The attributes that become performance directives.
// Build: nvcc sm_90

__global__ void __launch_bounds__(128) bounded(int* out) {
  *out = 1;
}

__global__ void __launch_bounds__(256, 2, 4) clustered(int* out) {
  *out = 2;
}

__global__ void __maxnreg__(40) frugal(int* out) {
  *out = 3;
}

__global__ void __block_size__((64, 2, 1), (2, 1, 1)) fixed(int* out) {
  *out = 4;
}
