// Inclusive prefix sums in one pass: each block looks back at what earlier tiles have published.
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>

constexpr int kThreads = 128;

enum Status : int { kEmpty, kHasTotal, kHasPrefix };

struct Tile {
  int status;
  int total;
  int prefix;
};

using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

__device__ int wait_for(Tile& tile) {
  int status;
  do {
    status = Flag(tile.status).load(cuda::memory_order_acquire);
  } while (status == kEmpty);
  return status;
}

__device__ int look_back(Tile* tiles, int index) {
  int sum = 0;
  for (int i = index - 1; i >= 0; --i) {
    if (wait_for(tiles[i]) == kHasPrefix) {
      return sum + tiles[i].prefix;
    }
    sum += tiles[i].total;
  }
  return sum;
}

__device__ int publish_and_look_back(Tile* tiles, int index, int total) {
  Tile& tile = tiles[index];
  tile.total = total;
  Flag(tile.status).store(kHasTotal, cuda::memory_order_release);
  const int before = look_back(tiles, index);
  tile.prefix = before + total;
  Flag(tile.status).store(kHasPrefix, cuda::memory_order_release);
  return before;
}

extern "C" __global__ void look_back_scan(const int* in, int* out, Tile* tiles, int* tickets) {
  using Scan = cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ int index;
  __shared__ int before;
  // With tickets, a block waits only for blocks that have started.
  if (threadIdx.x == 0) {
    index = atomicAdd(tickets, 1);
  }
  __syncthreads();
  const int element = index * kThreads + threadIdx.x;
  int sum;
  int total;
  Scan(storage).InclusiveSum(in[element], sum, total);
  if (threadIdx.x == 0) {
    before = publish_and_look_back(tiles, index, total);
  }
  __syncthreads();
  out[element] = before + sum;
}
