// Double-precision functions of libdevice, some of which stay calls.
// Build: nvcc sm_90

__global__ void decay(double* x, double power) {
  const double value = x[threadIdx.x];
  x[threadIdx.x] = pow(value, power) * cos(value);
}
