// The ldmatrix, stmatrix and movmatrix instructions.
// Build: nvcc sm_90

__global__ void shuffle_tiles(const uint4* in, uint4* out) {
  __shared__ uint4 rows[32];
  rows[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  const unsigned row = __cvta_generic_to_shared(&rows[threadIdx.x]);
  uint4 v;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
               : "r"(row)
               : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared::cta.b16 {%0}, [%1 + 16];"
               : "=r"(v.y)
               : "r"(row));
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(v.x));
  asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(row),
               "r"(v.x), "r"(v.y)
               : "memory");
  out[threadIdx.x] = rows[v.z % 32];
}
