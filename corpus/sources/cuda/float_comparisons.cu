// Ordered and unordered comparisons, and classification.
// Build: nvcc sm_87
// Build: clang sm_89 -O3

template <class T>
__global__ void compare(const T* in, bool* out) {
  const T a = in[0];
  const T b = in[1];
  out[0] = a < b;
  out[1] = !(a <= b);
  out[2] = a != b;
  out[3] = a == b || a > in[2];
  out[4] = !(a >= b) != (b > 0);
  out[5] = isnan(a);
  out[6] = isinf(b);
  out[7] = isfinite(a) && signbit(b);
}

template __global__ void compare(const float*, bool*);
template __global__ void compare(const double*, bool*);
