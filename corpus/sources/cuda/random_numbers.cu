// Integer hashing and Box-Muller sampling.
// Build: nvcc sm_121

__device__ unsigned long mix(unsigned long state) {
  state = (state ^ state >> 31) * 0xd1342543de82ef95ul;
  return state << 17 ^ state >> 47;
}

__global__ void normal(unsigned long seed, float2* out) {
  const unsigned long bits = mix(mix(seed + threadIdx.x));
  const float radius = sqrtf(-2 * logf((bits >> 40) * 0x1p-24f));
  float2 unit;
  sincospif((bits & 0xffffff) * 0x1p-23f, &unit.x, &unit.y);
  out[threadIdx.x] = {radius * unit.x, radius * unit.y};
}
