// cuBLAS and cuBLASLt as their manuals define them: column-major, C = op(A) * op(B).
#include <cstdint>
#include <cstring>
#include <map>

#include "bench/cublas_lt.hpp"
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

// Any of cuBLASLt's objects.
struct Description {
  std::map<int, std::uint64_t> attributes = {};
  int type = 0;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
};

int create(void** object, const Description& description = {}) {
  *object = new Description(description);
  return 0;
}

int destroy(void* object) {
  delete static_cast<Description*>(object);
  return 0;
}

int set(void* object, int attribute, const void* value, std::size_t size) {
  std::memcpy(&static_cast<Description*>(object)->attributes[attribute], value, size);
  return 0;
}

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

int cublasLtCreate(void** handle) {
  return create(handle);
}
int cublasLtDestroy(void* handle) {
  return destroy(handle);
}
int cublasLtMatmulDescCreate(void** object, int /*compute*/, int /*scale*/) {
  return create(object);
}
int cublasLtMatmulDescDestroy(void* object) {
  return destroy(object);
}
int cublasLtMatmulDescSetAttribute(void* object, int attribute, const void* value,
                                   std::size_t size) {
  return set(object, attribute, value, size);
}
int cublasLtMatrixLayoutCreate(void** object, int type, std::uint64_t rows, std::uint64_t columns,
                               std::int64_t /*stride*/) {
  return create(object, {{}, type, rows, columns});
}
int cublasLtMatrixLayoutDestroy(void* object) {
  return destroy(object);
}
int cublasLtMatmulPreferenceCreate(void** object) {
  return create(object);
}
int cublasLtMatmulPreferenceDestroy(void* object) {
  return destroy(object);
}
int cublasLtMatmulPreferenceSetAttribute(void* object, int attribute, const void* value,
                                         std::size_t size) {
  return set(object, attribute, value, size);
}

int cublasLtMatmulAlgoGetHeuristic(void* /*handle*/, void* described, void* a_layout,
                                   void* b_layout, void* c_layout, void* /*d*/,
                                   void* /*preference*/, int /*wanted*/,
                                   warpsmith::bench::cublas_lt::Heuristic* /*choices*/,
                                   int* found) {
  auto* operation = static_cast<Description*>(described);
  const auto* a = static_cast<const Description*>(a_layout);
  const auto* b = static_cast<const Description*>(b_layout);
  const auto* c = static_cast<const Description*>(c_layout);
  require(operation->attributes[warpsmith::bench::cublas_lt::transpose_a] == cublas::transposed,
          "an 8-bit A is transposed");
  require(a->rows == b->rows && c->rows == a->columns && c->columns == b->columns,
          "the sizes agree");
  *found = a->rows % 16 == 0 && a->columns % 16 == 0 ? 1 : 0;
  return 0;
}

// The benchmark only times it.
int cublasLtMatmul(void* /*handle*/, void* /*operation*/, const void* /*alpha*/, const void* /*a*/,
                   void* /*a_layout*/, const void* /*b*/, void* /*b_layout*/, const void* /*beta*/,
                   const void* /*c*/, void* /*c_layout*/, void* /*d*/, void* /*d_layout*/,
                   const void* /*algorithm*/, void* /*workspace*/, std::size_t /*bytes*/,
                   void* stream) {
  submit(stream, 125, [] {});
  return 0;
}

}  // extern "C"
}  // namespace stand_in
