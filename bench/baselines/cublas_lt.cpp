#include "bench/baselines/cublas_lt.hpp"

namespace warpsmith::bench {
namespace {

using cublas::check;

cublas_lt::Api open_library() {
  const SharedLibrary library =
      cublas::open_library("libcublasLt", "cuBLASLt, the 8-bit GEMM's baseline,");
  cublas_lt::Api api = {};
  library.bind(api.create, "cublasLtCreate");
  library.bind(api.destroy, "cublasLtDestroy");
  library.bind(api.create_operation, "cublasLtMatmulDescCreate");
  library.bind(api.destroy_operation, "cublasLtMatmulDescDestroy");
  library.bind(api.set_operation, "cublasLtMatmulDescSetAttribute");
  library.bind(api.create_layout, "cublasLtMatrixLayoutCreate");
  library.bind(api.destroy_layout, "cublasLtMatrixLayoutDestroy");
  library.bind(api.create_preference, "cublasLtMatmulPreferenceCreate");
  library.bind(api.destroy_preference, "cublasLtMatmulPreferenceDestroy");
  library.bind(api.set_preference, "cublasLtMatmulPreferenceSetAttribute");
  library.bind(api.choose, "cublasLtMatmulAlgoGetHeuristic");
  library.bind(api.multiply, "cublasLtMatmul");
  return api;
}

template <class... Arguments>
std::shared_ptr<void> make(int (*create)(void**, Arguments...), int (*destroy)(void*),
                           std::type_identity_t<Arguments>... arguments) {
  void* object = nullptr;
  check(create(&object, arguments...), "describe the problem");
  return {object, destroy};
}

}  // namespace

// cuBLASLt is column-major, so it is asked for the transpose: c^T = b * a^T.
CublasLt::CublasLt(const Stream& stream, const Problem& problem)
    : api_(open_library()),
      stream_(stream),
      workspace_(stream.device().allocate(cublas::workspace_bytes)),
      library_(stream.device(), api_.create, api_.destroy),
      operation_(make(api_.create_operation, api_.destroy_operation, cublas::compute_f32,
                      cublas::type_f32)),
      layouts_{layout(cublas::type_e4m3, problem.k, problem.n),
               layout(cublas::type_e4m3, problem.k, problem.m),
               layout(cublas::type_bf16, problem.n, problem.m)} {
  const auto set = [&](int attribute, auto value) {
    check(api_.set_operation(operation_.get(), attribute, static_cast<const void*>(&value),
                             sizeof value),
          "describe the product");
  };
  set(cublas_lt::transpose_a, cublas::transposed);
  set(cublas_lt::a_scale_pointer, problem.scale);
  set(cublas_lt::b_scale_pointer, problem.scale);
  set(cublas_lt::fast_accumulation, static_cast<std::int8_t>(problem.is_fast));
  library_.context().run([&] { choose_algorithm(); });
}

CublasLt::Description CublasLt::layout(int type, std::int64_t rows, std::int64_t columns) const {
  return make(api_.create_layout, api_.destroy_layout, type, rows, columns, rows);
}

void CublasLt::choose_algorithm() {
  const Description preference = make(api_.create_preference, api_.destroy_preference);
  const std::uint64_t bytes = workspace_.size();
  check(api_.set_preference(preference.get(), cublas_lt::max_workspace_bytes, &bytes, sizeof bytes),
        "take a workspace");
  int found = 0;
  check(api_.choose(library_.get(), operation_.get(), layouts_[0].get(), layouts_[1].get(),
                    layouts_[2].get(), layouts_[2].get(), preference.get(), 1, &choice_, &found),
        "choose a kernel");
  if (found == 0) {
    throw Unavailable("cuBLASLt has no kernel for this problem");
  }
}

void CublasLt::gemm(const Tensor& a, const Tensor& b, const Tensor& c) const {
  const float one = 1;
  const float zero = 0;
  library_.context().run([&] {
    check(api_.multiply(library_.get(), operation_.get(), &one, b.data, layouts_[0].get(), a.data,
                        layouts_[1].get(), &zero, c.data, layouts_[2].get(), c.data,
                        layouts_[2].get(), &choice_.algorithm, workspace_.data(), workspace_.size(),
                        stream_.native()),
          "multiply");
  });
}

}  // namespace warpsmith::bench
