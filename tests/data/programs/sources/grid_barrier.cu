// Three passes that read other blocks' results, with a barrier in global memory between them.
#include <cuda/atomic>

// Every block of the grid must be resident at once.
__device__ void grid_sync(unsigned* arrivals, unsigned round) {
  __syncthreads();
  if (threadIdx.x == 0) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> counter(*arrivals);
    counter.fetch_add(1, cuda::memory_order_release);
    while (counter.load(cuda::memory_order_acquire) < round * gridDim.x) {
      __nanosleep(20);
    }
  }
  __syncthreads();
}

extern "C" __global__ void grid_barrier(const int* in, int* a, int* b, unsigned* arrivals) {
  const int count = gridDim.x * blockDim.x;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  a[i] = 3 * in[i] + 1;
  grid_sync(arrivals, 1);
  b[i] = a[i] - 2 * a[count - 1 - i];
  grid_sync(arrivals, 2);
  a[i] = b[i] + b[(i + 100) % count];
}
