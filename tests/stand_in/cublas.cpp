// cuBLAS and cuBLASLt as their manuals define them: column-major, C = op(A) * op(B).
//
// With STAND_IN_CUBLAS=absent no handle can be made. With STAND_IN_CUBLAS=wrong, each product is
// twice what it should be.
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

#include "bench/baselines/cublas_lt.hpp"
#include "stand_in/state.hpp"

namespace stand_in {
namespace {

using warpsmith::Type;
namespace cublas = warpsmith::bench::cublas;
namespace cublas_lt = warpsmith::bench::cublas_lt;

constexpr int not_initialized = 1;

bool is_asked(std::string_view way) {
  return setting("STAND_IN_CUBLAS") == way;
}

struct Handle {
  FakeContext* owner;
  void* stream = nullptr;
};

// With no context current, the real library would silently take that of GPU 0.
int create_handle(void** handle) {
  if (is_asked("absent")) {
    return not_initialized;
  }
  *handle = new Handle{&context()};
  return 0;
}

Handle& handle_at(void* address) {
  auto& handle = *static_cast<Handle*>(address);
  require(handle.owner == &context(), "a cuBLAS handle is used in the context that made it");
  return handle;
}

int destroy_handle(void* handle) {
  delete &handle_at(handle);
  return 0;
}

Type type_of(int code) {
  const std::map<int, Type> types = {{cublas::type_f16, warpsmith::f16},
                                     {cublas::type_bf16, warpsmith::bf16},
                                     {cublas::type_e4m3, warpsmith::e4m3}};
  return types.at(code);
}

struct Matrix {
  const void* data;
  Type type;
  std::int64_t stride;
  bool is_transposed;

  double at(std::int64_t row, std::int64_t column) const {
    const std::int64_t index = is_transposed ? column + row * stride : row + column * stride;
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(data) + index * size_of(type), size_of(type));
    return decode_float(type, bits);
  }
};

struct Product {
  Matrix left;
  Matrix right;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  void* out;
  Type out_type;
  std::int64_t out_stride;
  std::vector<const float*> scales = {};  ///< On the device, so they are read as the product runs.

  void operator()() const {
    double scale = is_asked("wrong") ? 2 : 1;
    for (const float* factor : scales) {
      scale *= factor != nullptr ? *factor : 1;
    }
    std::vector<double> rows(m * k);
    for (std::int64_t i = 0; i < m * k; ++i) {
      rows[i] = left.at(i / k, i % k);
    }
    for (std::int64_t column = 0; column < n; ++column) {
      std::vector<double> sums(m);
      for (std::int64_t depth = 0; depth < k; ++depth) {
        const double factor = right.at(depth, column);
        for (std::int64_t row = 0; row < m; ++row) {
          sums[row] += rows[row * k + depth] * factor;
        }
      }
      for (std::int64_t row = 0; row < m; ++row) {
        static_cast<std::uint16_t*>(out)[row + column * out_stride] =
            static_cast<std::uint16_t>(encode_float(out_type, sums[row] * scale));
      }
    }
  }
};

int multiply(void* stream, const void* alpha, const void* beta, const Product& product) {
  require(*static_cast<const float*>(alpha) == 1 && *static_cast<const float*>(beta) == 0,
          "alpha is 1 and beta is 0");
  require_stream(stream);
  submit(stream, 125, product);
  return 0;
}

// Any of cuBLASLt's objects.
struct Description {
  std::map<int, std::uint64_t> attributes = {};
  int type = 0;
  std::uint64_t rows = 0;
  std::uint64_t columns = 0;
  std::int64_t stride = 0;
};

int describe(void** object, const Description& description = {}) {
  *object = new Description(description);
  return 0;
}

int destroy_description(void* object) {
  delete static_cast<Description*>(object);
  return 0;
}

int set(void* object, int attribute, const void* value, std::size_t size) {
  std::memcpy(&static_cast<Description*>(object)->attributes[attribute], value, size);
  return 0;
}

}  // namespace

extern "C" {

int cublasGetProperty(int property, int* value) {
  *value = property == cublas::major_version ? 13 : 0;
  return is_asked("absent") ? not_initialized : 0;
}

int cublasCreate_v2(void** handle) {
  return create_handle(handle);
}

int cublasDestroy_v2(void* handle) {
  return destroy_handle(handle);
}

int cublasSetStream_v2(void* handle, void* stream) {
  require_stream(stream);
  handle_at(handle).stream = stream;
  return 0;
}

int cublasSetWorkspace_v2(void* handle, void* workspace, std::size_t /*bytes*/) {
  handle_at(handle);
  require_object(workspace);
  return 0;
}

int cublasGemmEx(void* handle, int a_op, int b_op, int m, int n, int k, const void* alpha,
                 const void* a, int a_type, int lda, const void* b, int b_type, int ldb,
                 const void* beta, void* c, int c_type, int ldc, int /*compute*/,
                 int /*algorithm*/) {
  const Matrix left = {a, type_of(a_type), lda, a_op == cublas::transposed};
  const Matrix right = {b, type_of(b_type), ldb, b_op == cublas::transposed};
  return multiply(handle_at(handle).stream, alpha, beta,
                  {left, right, m, n, k, c, type_of(c_type), ldc});
}

int cublasLtCreate(void** handle) {
  return create_handle(handle);
}
int cublasLtDestroy(void* handle) {
  return destroy_handle(handle);
}
int cublasLtMatmulDescCreate(void** object, int /*compute*/, int /*scale*/) {
  return describe(object);
}
int cublasLtMatmulDescDestroy(void* object) {
  return destroy_description(object);
}
int cublasLtMatmulDescSetAttribute(void* object, int attribute, const void* value,
                                   std::size_t size) {
  return set(object, attribute, value, size);
}
int cublasLtMatrixLayoutCreate(void** object, int type, std::uint64_t rows, std::uint64_t columns,
                               std::int64_t stride) {
  return describe(object, {{}, type, rows, columns, stride});
}
int cublasLtMatrixLayoutDestroy(void* object) {
  return destroy_description(object);
}
int cublasLtMatmulPreferenceCreate(void** object) {
  return describe(object);
}
int cublasLtMatmulPreferenceDestroy(void* object) {
  return destroy_description(object);
}
int cublasLtMatmulPreferenceSetAttribute(void* object, int attribute, const void* value,
                                         std::size_t size) {
  return set(object, attribute, value, size);
}

int cublasLtMatmulAlgoGetHeuristic(void* handle, void* described, void* a_layout, void* b_layout,
                                   void* c_layout, void* /*d*/, void* /*preference*/,
                                   int /*wanted*/, cublas_lt::Heuristic* /*choices*/, int* found) {
  handle_at(handle);
  auto* operation = static_cast<Description*>(described);
  const auto* a = static_cast<const Description*>(a_layout);
  const auto* b = static_cast<const Description*>(b_layout);
  const auto* c = static_cast<const Description*>(c_layout);
  require(operation->attributes[cublas_lt::transpose_a] == cublas::transposed,
          "an 8-bit A is transposed");
  require(a->rows == b->rows && c->rows == a->columns && c->columns == b->columns,
          "the sizes agree");
  *found = a->rows % 16 == 0 && a->columns % 16 == 0 ? 1 : 0;
  return 0;
}

int cublasLtMatmul(void* handle, void* described, const void* alpha, const void* a, void* a_layout,
                   const void* b, void* b_layout, const void* beta, const void* /*c*/,
                   void* /*c_layout*/, void* d, void* d_layout, const void* /*algorithm*/,
                   void* /*workspace*/, std::size_t /*bytes*/, void* stream) {
  handle_at(handle);
  std::map<int, std::uint64_t>& attributes = static_cast<Description*>(described)->attributes;
  const auto& left = *static_cast<const Description*>(a_layout);
  const auto& right = *static_cast<const Description*>(b_layout);
  const auto& out = *static_cast<const Description*>(d_layout);
  return multiply(
      stream, alpha, beta,
      {.left = {a, type_of(left.type), left.stride, true},
       .right = {b, type_of(right.type), right.stride, false},
       .m = static_cast<std::int64_t>(out.rows),
       .n = static_cast<std::int64_t>(out.columns),
       .k = static_cast<std::int64_t>(right.rows),
       .out = d,
       .out_type = type_of(out.type),
       .out_stride = out.stride,
       .scales = {std::bit_cast<const float*>(attributes[cublas_lt::a_scale_pointer]),
                  std::bit_cast<const float*>(attributes[cublas_lt::b_scale_pointer])}});
}

}  // extern "C"
}  // namespace stand_in
