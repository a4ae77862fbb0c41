// External, weak and internal symbols.
// Build: nvcc sm_80 -rdc=true
// Build: clang sm_80 -O2 -fgpu-rdc

extern __device__ int shared_counter;
extern __constant__ float coefficients[];
extern __device__ float elsewhere(float x);
static __device__ int private_counter = 3;
template <class T>
__device__ T fallback = 7;

template <class T>
__device__ __noinline__ T twice(T x) {
  return x + x;
}

__device__ float exported(float x) {
  return elsewhere(twice(x)) * coefficients[shared_counter] + private_counter++ + fallback<int> ++;
}
