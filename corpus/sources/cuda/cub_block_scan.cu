// CUB's block load and scan.
// Build: nvcc sm_86
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>

__global__ void offsets(int* io) {
  using Load = cub::BlockLoad<int, 64, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Load::TempStorage load_storage;
  __shared__ Scan::TempStorage scan_storage;
  int items[4];
  Load(load_storage).Load(io, items);
  Scan(scan_storage).ExclusiveSum(items, items);
  io[threadIdx.x] = items[3];
}
