// Device, constant and managed variables with initializers.
// Build: nvcc sm_75
// Build: nvcc sm_90 -rdc=true

struct Limits {
  char kind;
  double range[2];
};

__device__ int counter = -7;
__device__ Limits limits[2] = {{'a', {0.5, 1e300}}, {'b', {-0.0, 3}}};
__constant__ float weights[5] = {0.1f, 0.2f, 0.4f};
__constant__ double scale = 2.5;
__managed__ unsigned long long total = 1ull << 40;
__device__ __align__(64) short zeroed[100];

__global__ void weigh(int i) {
  total += weights[i] * scale * limits[i].range[1] + zeroed[i] + counter++;
}
