// A histogram of bytes below 64, counted once by sorting and once with shared atomics.
#include <cub/block/block_histogram.cuh>

constexpr int kThreads = 128;
constexpr int kItems = 4;
constexpr int kBins = 64;

template <cub::BlockHistogramAlgorithm Algorithm>
__device__ void count_tile(const unsigned char* in, unsigned* totals) {
  using Histogram = cub::BlockHistogram<unsigned char, kThreads, kItems, kBins, Algorithm>;
  __shared__ typename Histogram::TempStorage storage;
  __shared__ unsigned counts[kBins];
  unsigned char items[kItems];
  for (int i = 0; i < kItems; ++i) {
    items[i] = in[(blockIdx.x * kThreads + threadIdx.x) * kItems + i];
  }
  Histogram(storage).Histogram(items, counts);
  __syncthreads();
  if (threadIdx.x < kBins) {
    atomicAdd(&totals[threadIdx.x], counts[threadIdx.x]);
  }
}

extern "C" __global__ void cub_histogram(const unsigned char* in, unsigned* by_sort,
                                         unsigned* by_atomics) {
  count_tile<cub::BLOCK_HISTO_SORT>(in, by_sort);
  count_tile<cub::BLOCK_HISTO_ATOMIC>(in, by_atomics);
}
