// The integer operators, at every width and sign.
// Build: nvcc sm_75
// Build: clang sm_86 -O2

template <class T>
__global__ void operators(const T* in, T* out) {
  const T a = in[0];
  const T b = in[1];
  out[0] = a + b;
  out[1] = a - b;
  out[2] = a * b + in[2];
  out[3] = a / b;
  out[4] = in[3] % b;
  out[5] = a < b ? a : b;
  out[6] = (a << b) ^ (a >> 3);
  out[7] = (~a & b) | -in[4];
  out[8] = a / 7;
}

template __global__ void operators(const signed char*, signed char*);
template __global__ void operators(const unsigned short*, unsigned short*);
template __global__ void operators(const int*, int*);
template __global__ void operators(const unsigned*, unsigned*);
template __global__ void operators(const long*, long*);
template __global__ void operators(const unsigned long*, unsigned long*);
