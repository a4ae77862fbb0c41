// Indirect calls through an initialized table.
// Build: nvcc sm_80
// Build: clang sm_80 -O2

using Operation = float (*)(float, float);

__device__ float add(float a, float b) {
  return a + b;
}

__device__ float larger(float a, float b) {
  return a > b ? a : b;
}

__device__ Operation operations[] = {add, larger, nullptr};

__global__ void apply(float* io, int which, Operation* chosen) {
  io[0] = operations[which](io[1], io[2]);
  *chosen = larger;
}
