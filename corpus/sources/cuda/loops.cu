// Nested loops with break, continue and unrolling pragmas.
// Build: nvcc sm_75
// Build: nvcc sm_86 -G
// Build: clang sm_80 -O1

__global__ void search(const int* grid, int rows, int columns, int* found) {
  int total = 0;
#pragma unroll 1
  for (int row = 0; row < rows; ++row) {
    if (grid[row * columns] < 0) {
      continue;
    }
#pragma unroll 2
    for (int column = 0; column < columns; ++column) {
      total += grid[row * columns + column];
      if (total > 1000) {
        break;
      }
    }
  }
  do {
    total = total % 2 ? 3 * total + 1 : total / 2;
    ++*found;
  } while (total > 1);
}
