// The memory orders and scopes of cuda::atomic.
// Build: nvcc sm_75
// Build: nvcc sm_100
#include <cuda/atomic>

template <cuda::thread_scope scope>
__device__ void exchange(long& cell, long* out) {
  cuda::atomic_ref<long, scope> atom(cell);
  atom.store(1, cuda::memory_order_release);
  out[0] = atom.load(cuda::memory_order_acquire);
  out[1] = atom.fetch_add(2, cuda::memory_order_acq_rel);
  out[2] = atom.fetch_max(3, cuda::memory_order_relaxed);
  atom.compare_exchange_strong(out[3], 4);
  cuda::atomic_thread_fence(cuda::memory_order_acq_rel, scope);
}

__global__ void scopes(long* cells, long* out) {
  exchange<cuda::thread_scope_block>(cells[0], out);
  exchange<cuda::thread_scope_device>(cells[1], out + 4);
  exchange<cuda::thread_scope_system>(cells[2], out + 8);
}
