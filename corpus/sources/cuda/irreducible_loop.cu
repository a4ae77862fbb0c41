// A loop with two entries, which no structured statement can express.
// Build: nvcc sm_80
// Build: clang sm_80 -O2

__global__ void two_entries(volatile int* cell, int n) {
  if (n & 1) {
    goto second;
  }
first:
  cell[0] = n;
  n -= cell[2];
second:
  cell[1] = n;
  if (--n > 0) {
    goto first;
  }
}
