// A lock with back-off, volatile accesses and fences.
// Build: nvcc sm_80

__global__ void locked_increment(int* lock, volatile int* value) {
  for (unsigned pause = 8; atomicCAS(lock, 0, 1) != 0; pause *= 2) {
    __nanosleep(pause);
  }
  __threadfence();
  *value = *value + 1;
  __threadfence_block();
  __threadfence_system();
  atomicExch(lock, 0);
}
