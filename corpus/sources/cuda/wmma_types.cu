// Warp matrix products on bf16, tf32, f64 and integers.
// Build: nvcc sm_80
#include <mma.h>
using namespace nvcuda::wmma;

template <int m, int n, int k, class Element, class Stored, class Sum>
__device__ void product(const void* in, Sum* out) {
  fragment<matrix_a, m, n, k, Element, row_major> a;
  fragment<matrix_b, m, n, k, Element, col_major> b;
  fragment<accumulator, m, n, k, Sum> c;
  load_matrix_sync(a, static_cast<const Stored*>(in), 128);
  load_matrix_sync(b, static_cast<const Stored*>(in), 256);
  fill_fragment(c, 0);
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, 32, mem_row_major);
}

__global__ void products(const void* in, float* f32, double* f64, int* s32) {
  product<8, 32, 16, __nv_bfloat16, __nv_bfloat16>(in, f32);
  product<16, 16, 8, precision::tf32, float>(in, f32 + 512);
  product<8, 8, 4, double, double>(in, f64);
  product<16, 16, 16, signed char, signed char>(in, s32);
  product<8, 8, 32, experimental::precision::u4, int>(in, s32 + 512);
}
