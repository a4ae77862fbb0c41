// Structs passed and returned by value.
// Build: nvcc sm_86
// Build: nvcc sm_89 -G
// Build: clang sm_90 -O2

struct Particle {
  float4 position;
  double mass;
  short kind;
  char tag[3];
};

__device__ __noinline__ Particle advance(Particle particle, float3 step) {
  particle.position.x += step.x;
  particle.position.z += step.y * step.z;
  particle.tag[particle.kind] = 1;
  return particle;
}

__global__ void move(Particle start, float3 step, Particle* out) {
  *out = advance(start, step);
}
