// An insertion sort in local memory.
// Build: nvcc sm_75
// Build: nvcc sm_120 -lineinfo
// Build: clang sm_75 -O1

__global__ void median(const float* in, float* out) {
  float window[9];
#pragma unroll 1
  for (int i = 0; i < 9; ++i) {
    const float value = in[threadIdx.x + i];
    int at = i;
    for (; at > 0 && window[at - 1] > value; --at) {
      window[at] = window[at - 1];
    }
    window[at] = value;
  }
  out[threadIdx.x] = window[4];
}
