// A kernel parameter whose address is taken.
// Build: nvcc sm_80
// Build: clang sm_90 -O2

struct Table {
  int size;
  float values[64];
};

__device__ __noinline__ float look_up(const Table& table, int i) {
  return table.values[i % table.size];
}

__global__ void gather(const __grid_constant__ Table table, float* out) {
  out[threadIdx.x] = look_up(table, threadIdx.x);
}
