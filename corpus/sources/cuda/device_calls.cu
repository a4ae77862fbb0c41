// Calls that are not inlined, with narrow, wide and no arguments.
// Build: nvcc sm_80
// Build: nvcc sm_75 -G
// Build: clang sm_80 -O2

__device__ int calls;

__device__ __noinline__ void count() {
  ++calls;
}

__device__ __noinline__ short narrow(signed char a, bool negate) {
  count();
  return negate ? -a : a;
}

__device__ __noinline__ double wide(double a, long b, float* rest) {
  *rest = a - b;
  return a * b;
}

__global__ void caller(double* out, float* rest, signed char a) {
  *out = wide(*out, narrow(a, threadIdx.x & 1), rest);
}
