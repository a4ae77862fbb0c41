// CUB's warp scan and segmented reduction.
// Build: nvcc sm_75
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

__global__ void segments(double* values, long long* counts, const int* heads) {
  __shared__ cub::WarpReduce<double>::TempStorage reduce_storage;
  __shared__ cub::WarpScan<long long>::TempStorage scan_storage;
  const int lane = threadIdx.x;
  values[lane] =
      cub::WarpReduce<double>(reduce_storage).HeadSegmentedSum(values[lane], heads[lane]);
  cub::WarpScan<long long>(scan_storage).InclusiveSum(counts[lane], counts[lane]);
}
