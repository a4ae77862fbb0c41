// A barrier across a cooperative grid.
// Build: nvcc sm_86
#include <cooperative_groups.h>

__global__ void rotate(int* data) {
  const auto grid = cooperative_groups::this_grid();
  const int next = data[(grid.thread_rank() + 1) % grid.size()];
  grid.sync();
  data[grid.thread_rank()] = next;
}
