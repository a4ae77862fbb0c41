#include "cublas.hpp"

#include <fmt/core.h>

#include "runtime/shared_library.hpp"

namespace warpsmith::bench {
namespace {

using cublas::check;

cublas::Api open_cublas() {
  const SharedLibrary library(
      "cuBLAS, the GEMM's baseline,",
      {"libcublas.so.13", "libcublas.so.12", "/usr/local/cuda/lib64/libcublas.so"});
  cublas::Api api = {};
  library.bind(api.create, "cublasCreate_v2");
  library.bind(api.destroy, "cublasDestroy_v2");
  library.bind(api.set_stream, "cublasSetStream_v2");
  library.bind(api.set_workspace, "cublasSetWorkspace_v2");
  library.bind(api.gemm, "cublasGemmEx");
  return api;
}

}  // namespace

void cublas::check(int status, std::string_view action) {
  if (status != 0) {
    throw Unavailable(fmt::format("cuBLAS cannot {}: its status is {}", action, status));
  }
}

Cublas::Cublas(const Stream& stream)
    : api_(open_cublas()), workspace_(stream.device().allocate(cublas::workspace_bytes)) {
  void* handle = nullptr;
  check(api_.create(&handle), "start");
  handle_.reset(handle, api_.destroy);
  // Setting the stream forgets the workspace, so it comes first.
  check(api_.set_stream(handle, stream.native()), "take the stream");
  check(api_.set_workspace(handle, workspace_.data(), workspace_.size()), "take a workspace");
}

// cuBLAS is column-major, so it is asked for the transpose: c^T = b * a^T.
void Cublas::gemm(const Tensor& a, const Tensor& b, const Tensor& c) const {
  const float one = 1;
  const float zero = 0;
  const auto m = static_cast<int>(a.shape[0]);
  const auto n = static_cast<int>(b.shape[0]);
  const auto k = static_cast<int>(a.shape[1]);
  const int type = a.dtype == f16 ? cublas::type_f16 : cublas::type_bf16;
  check(api_.gemm(handle_.get(), cublas::transposed, cublas::as_is, n, m, k, &one, b.data, type, k,
                  a.data, type, k, &zero, c.data, type, n, cublas::compute_f32,
                  cublas::default_algorithm),
        "multiply");
}

}  // namespace warpsmith::bench
