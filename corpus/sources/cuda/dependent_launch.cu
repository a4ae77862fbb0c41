// Programmatic dependent launch, clocks and profiler events.
// Build: nvcc sm_90

__global__ void overlapped(long long* ticks) {
  const long long start = clock64();
  cudaGridDependencySynchronize();
  __prof_trigger(3);
  ticks[0] = clock64() - start;
  cudaTriggerProgrammaticLaunchCompletion();
  ticks[1] = clock();
}
