// Clusters and distributed shared memory.
// Build: nvcc sm_90
// Build: nvcc sm_120 -lineinfo
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2, 2, 1) neighbours(int* out) {
  __shared__ int mailbox;
  const auto cluster = cooperative_groups::this_cluster();
  mailbox = cluster.block_index().y;
  cluster.sync();
  int* remote =
      cluster.map_shared_rank(&mailbox, (cluster.block_rank() + 1) % cluster.num_blocks());
  atomicAdd(remote, cluster.query_shared_rank(remote));
  cluster.barrier_arrive();
  out[0] = __isClusterShared(remote) + cluster.dim_blocks().x;
  cluster.barrier_wait();
  out[1] = mailbox;
}
