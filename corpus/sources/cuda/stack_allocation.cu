// A stack allocation of run-time size.
// Build: nvcc sm_80
#include <alloca.h>

__global__ void permute(int* io, int n) {
  int* copy = static_cast<int*>(alloca(n * sizeof(int)));
  for (int i = 0; i < n; ++i) {
    copy[i] = io[i];
  }
  io[0] = copy[io[n]];
}
