// The sine and arc tangent of libdevice, with slow-path range reduction.
// Build: nvcc sm_80
// Build: clang sm_80 -O2

__global__ void polar(float* angle, const float2* point) {
  const int i = threadIdx.x;
  angle[i] = sinf(angle[i]) + atan2f(point[i].y, point[i].x);
}
