// cuBLAS as its manual defines it, for bf16: column-major, C = op(A) * op(B).
#include "bench/cublas.hpp"

#include <cstdint>

#include "stand_in/stand_in.hpp"

namespace stand_in {
namespace {

using warpsmith::bf16;
namespace cublas = warpsmith::bench::cublas;

struct Handle {
  void* stream = nullptr;
};

struct Matrix {
  const void* data;
  std::int64_t stride;
  bool is_transposed;

  double at(std::int64_t row, std::int64_t column) const {
    const std::int64_t index = is_transposed ? column + row * stride : row + column * stride;
    return decode_float(bf16, static_cast<const std::uint16_t*>(data)[index]);
  }
};

}  // namespace

extern "C" {

int cublasCreate_v2(void** handle) {
  *handle = new Handle;
  return 0;
}

int cublasDestroy_v2(void* handle) {
  delete static_cast<Handle*>(handle);
  return 0;
}

int cublasSetStream_v2(void* handle, void* stream) {
  static_cast<Handle*>(handle)->stream = stream;
  return 0;
}

int cublasSetWorkspace_v2(void* /*handle*/, void* /*workspace*/, std::size_t /*bytes*/) {
  return 0;
}

int cublasGemmEx(void* handle, int a_op, int b_op, int m, int n, int k, const void* alpha,
                 const void* a, int /*a_type*/, int lda, const void* b, int /*b_type*/, int ldb,
                 const void* beta, void* c, int /*c_type*/, int ldc, int /*compute*/,
                 int /*algorithm*/) {
  require(*static_cast<const float*>(alpha) == 1 && *static_cast<const float*>(beta) == 0,
          "alpha is 1 and beta is 0");
  const Matrix left = {a, lda, a_op == cublas::transposed};
  const Matrix right = {b, ldb, b_op == cublas::transposed};
  submit(static_cast<Handle*>(handle)->stream, 125, [=] {
    for (std::int64_t i = 0; i < std::int64_t{m} * n; ++i) {
      double sum = 0;
      for (int depth = 0; depth < k; ++depth) {
        sum += left.at(i % m, depth) * right.at(depth, i / m);
      }
      static_cast<std::uint16_t*>(c)[i % m + i / m * ldc] =
          static_cast<std::uint16_t>(encode_float(bf16, sum));
    }
  });
  return 0;
}

}  // extern "C"
}  // namespace stand_in
