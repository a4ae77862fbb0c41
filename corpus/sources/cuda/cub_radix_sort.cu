// CUB's block radix sort.
// Build: nvcc sm_90
#include <cub/block/block_radix_sort.cuh>

__global__ void sort(unsigned short* io) {
  using Sort = cub::BlockRadixSort<unsigned short, 64, 2>;
  __shared__ Sort::TempStorage storage;
  unsigned short keys[2] = {io[threadIdx.x], io[threadIdx.x + 64]};
  Sort(storage).Sort(keys);
  io[2 * threadIdx.x] = keys[0];
  io[2 * threadIdx.x + 1] = keys[1];
}
