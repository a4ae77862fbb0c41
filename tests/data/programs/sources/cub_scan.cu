// The exclusive prefix sums of each row, which one block scans tile by tile.
#include <cub/block/block_scan.cuh>

constexpr int kThreads = 128;
constexpr int kItems = 4;

extern "C" __global__ void cub_scan(const int* in, int* out, int width) {
  using Scan = cub::BlockScan<int, kThreads>;
  __shared__ Scan::TempStorage storage;
  int carry = 0;
  for (int tile = 0; tile < width; tile += kThreads * kItems) {
    const int first = blockIdx.x * width + tile + threadIdx.x * kItems;
    int items[kItems];
    for (int i = 0; i < kItems; ++i) {
      items[i] = in[first + i];
    }
    int total;
    Scan(storage).ExclusiveSum(items, items, total);
    for (int i = 0; i < kItems; ++i) {
      out[first + i] = carry + items[i];
    }
    carry += total;
    __syncthreads();  // The next tile reuses the storage.
  }
}
