// Device assertions, traps and breakpoints.
// Build: nvcc sm_80
// Build: clang sm_86 -O2
#include <cassert>

__global__ void checked_store(int* data, int index, int size) {
  assert(index < size && "the index is in range");
  if (data == nullptr) {
    __trap();
  }
  if (index < 0) {
    __brkpt();
  }
  data[index] = 1;
}
