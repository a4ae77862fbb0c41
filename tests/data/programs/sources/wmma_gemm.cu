// D = A B + C / 2 with wmma, for f16 A by rows and B by columns, and one 16x16 tile a warp.
#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

extern "C" __global__ void wmma_gemm(const half* a, const half* b, const float* c, float* d, int n,
                                     int k) {
  const int row = blockIdx.x * 16;
  const int column = threadIdx.x / 32 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::load_matrix_sync(sums, c + row * n + column, n, wmma::mem_row_major);
  for (float& sum : sums.x) {
    sum *= 0.5f;
  }
  for (int step = 0; step < k; step += 16) {
    wmma::load_matrix_sync(left, a + row * k + step, k);
    wmma::load_matrix_sync(right, b + column * k + step, k);
    wmma::mma_sync(sums, left, right, sums);
  }
  wmma::store_matrix_sync(d + row * n + column, sums, n, wmma::mem_row_major);
}
