// A kernel that launches another.
// Build: nvcc sm_86 -rdc=true

__global__ void child(int* data, int value) {
  data[threadIdx.x] = value;
}

__global__ void parent(int* data, int n) {
  child<<<1, n>>>(data, 1);
  child<<<1, n, 0, cudaStreamTailLaunch>>>(data, 2);
}
