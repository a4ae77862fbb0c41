// Warp matrix products on f16.
// Build: nvcc sm_75
#include <mma.h>
using namespace nvcuda::wmma;

template <int m, int n, class Sum>
__global__ void product(const half* left, const half* right, Sum* out, int stride) {
  fragment<matrix_a, m, n, 16, half, row_major> a;
  fragment<matrix_b, m, n, 16, half, col_major> b;
  fragment<accumulator, m, n, 16, Sum> c;
  load_matrix_sync(a, left, stride);
  load_matrix_sync(b, right, stride);
  load_matrix_sync(c, out, stride, mem_col_major);
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, stride, mem_row_major);
}

template __global__ void product<16, 16>(const half*, const half*, float*, int);
template __global__ void product<32, 8>(const half*, const half*, half*, int);
