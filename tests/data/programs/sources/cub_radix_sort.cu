// A stable sort of each tile of 512 signed keys, and where in the tile each key came from.
#include <cub/block/block_radix_sort.cuh>

constexpr int kThreads = 128;
constexpr int kItems = 4;

extern "C" __global__ void cub_radix_sort(const int* in, int* sorted, int* order) {
  using Sort = cub::BlockRadixSort<int, kThreads, kItems, int>;
  __shared__ Sort::TempStorage storage;
  const int first = (blockIdx.x * kThreads + threadIdx.x) * kItems;
  int keys[kItems];
  int origins[kItems];
  for (int i = 0; i < kItems; ++i) {
    keys[i] = in[first + i];
    origins[i] = threadIdx.x * kItems + i;
  }
  Sort(storage).Sort(keys, origins);
  for (int i = 0; i < kItems; ++i) {
    sorted[first + i] = keys[i];
    order[first + i] = origins[i];
  }
}
