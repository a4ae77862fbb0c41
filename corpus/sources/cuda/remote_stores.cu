// Asynchronous stores and reductions to another block of the cluster.
// Build: nvcc sm_90
#include <cuda/ptx>
using namespace cuda::ptx;

__global__ void __cluster_dims__(2) send(unsigned value) {
  __shared__ alignas(16) unsigned inbox[8];
  __shared__ uint64_t full;
  auto* remote_inbox = static_cast<unsigned*>(__cluster_map_shared_rank(inbox, 1));
  auto* remote_full = static_cast<uint64_t*>(__cluster_map_shared_rank(&full, 1));
  const unsigned four[] = {value, 1, 2, 3};
  barrier_cluster_arrive(sem_relaxed);
  barrier_cluster_wait(sem_acquire);
  st_async(remote_inbox, four, remote_full);
  st_async(remote_inbox + 4, value, remote_full);
  red_async(op_inc, remote_inbox + 5, value, remote_full);
  mbarrier_arrive(sem_release, scope_cluster, space_cluster, remote_full);
}
