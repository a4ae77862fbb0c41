// Prefix sums within each run of four integers, moved through transposing loads and stores.
#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>

constexpr int kThreads = 128;
constexpr int kItems = 4;
constexpr int kTile = kThreads * kItems;

extern "C" __global__ void cub_load_store(const int* in, int* out, int count) {
  using Load = cub::BlockLoad<int, kThreads, kItems, cub::BLOCK_LOAD_TRANSPOSE>;
  using Store = cub::BlockStore<int, kThreads, kItems, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Store::TempStorage store;
  } storage;
  const int first = blockIdx.x * kTile;
  const int valid = min(kTile, count - first);
  int items[kItems];
  Load(storage.load).Load(in + first, items, valid, 0);
  for (int i = 1; i < kItems; ++i) {
    items[i] += items[i - 1];
  }
  __syncthreads();  // The store reuses the load's storage.
  Store(storage.store).Store(out + first, items, valid);
}
