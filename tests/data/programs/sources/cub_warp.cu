// Each warp sorts 128 integers, then scans its lanes' smallest keys in halves of 16 lanes.
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_scan.cuh>

constexpr int kWarps = 4;
constexpr int kItems = 4;

struct Less {
  __device__ bool operator()(int a, int b) const { return a < b; }
};

extern "C" __global__ void cub_warp(const int* in, int* sorted, int* scanned) {
  using Sort = cub::WarpMergeSort<int, kItems, 32>;
  using Scan = cub::WarpScan<int, 16>;
  __shared__ Sort::TempStorage sort_storage[kWarps];
  __shared__ Scan::TempStorage scan_storage[2 * kWarps];
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int keys[kItems];
  for (int i = 0; i < kItems; ++i) {
    keys[i] = in[thread * kItems + i];
  }
  Sort(sort_storage[threadIdx.x / 32]).Sort(keys, Less{});
  for (int i = 0; i < kItems; ++i) {
    sorted[thread * kItems + i] = keys[i];
  }
  int sum;
  Scan(scan_storage[threadIdx.x / 16]).InclusiveSum(keys[0], sum);
  scanned[thread] = sum;
}
