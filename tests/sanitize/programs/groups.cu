// Cooperative groups: a barrier for the whole grid, and clusters that share their memory.
#include <cooperative_groups.h>

#include "host.cuh"

namespace cg = cooperative_groups;

__global__ void reverse_in_grid(int* data) {
  const cg::grid_group grid = cg::this_grid();
  const int value = data[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  data[grid.thread_rank()] = value;
}

__global__ void reverse_in_cluster(int* data) {
  __shared__ int tile[32];
  const cg::cluster_group cluster = cg::this_cluster();
  tile[threadIdx.x] = data[cluster.thread_rank()];
  cluster.sync();
  const int* mirror =
      cluster.map_shared_rank(tile, cluster.num_blocks() - 1 - cluster.block_rank());
  data[cluster.thread_rank()] = mirror[31 - threadIdx.x];
  cluster.sync();
}

void expect_reversal(void (*kernel)(int*), int blocks, cudaLaunchAttribute attribute) {
  const int size = 32 * blocks;
  int* data = upload(counting(size));
  const cudaLaunchConfig_t config = {
      .gridDim = dim3(blocks), .blockDim = dim3(32), .attrs = &attribute, .numAttrs = 1};
  OK(cudaLaunchKernelEx(&config, kernel, data));
  EXPECT(download(data, size) == table(size, [&](int i) { return size - 1 - i; }));
}

int main() {
  int multiprocessors = 0;
  int blocks = 0;
  OK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse_in_grid, 32, 0));
  expect_reversal(reverse_in_grid, blocks * multiprocessors,
                  {.id = cudaLaunchAttributeCooperative, .val = {.cooperative = 1}});

  OK(cudaFuncSetAttribute(reverse_in_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  for (const unsigned size : {2, 16}) {
    expect_reversal(
        reverse_in_cluster, size,
        {.id = cudaLaunchAttributeClusterDimension, .val = {.clusterDim = {size, 1, 1}}});
  }
}
