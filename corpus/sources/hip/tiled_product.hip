// A product through LDS, with the next tile's loads in flight.
// Build: amdgcn gfx90a -O3
// Build: amdgcn gfx942 -O3
#include "device.h"

KERNEL void tiled_product(const float* a, const float* b, float* c, unsigned size) {
  SHARED float left[16][17];
  SHARED float right[16][17];
  const unsigned row = thread() / 16;
  const unsigned column = thread() % 16;
  float next_left = a[row * size + column];
  float next_right = b[row * size + column];
  float sum = 0;
  for (unsigned k = 16; k <= size; k += 16) {
    left[row][column] = next_left;
    right[row][column] = next_right;
    synchronize();
    next_left = a[row * size + k % size + column];
    next_right = b[(k % size + row) * size + column];
    for (int i = 0; i < 16; ++i) {
      sum += left[row][i] * right[i][column];
    }
    synchronize();
  }
  c[row * size + column] = sum;
}
