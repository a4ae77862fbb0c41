#pragma once

#include <optional>
#include <string_view>

#include "bench/baselines/cublas_lt.hpp"
#include "bench/workloads/gemm_inputs.hpp"

namespace warpsmith::bench {

/// Each kind of GEMM as NVIDIA's libraries compute it.
class GemmBaseline {
 public:
  /// `scale` is one f32 on the device, for an 8-bit GEMM. Throws `Unavailable` if the library is
  /// not installed, or cannot serve the problem.
  GemmBaseline(const Stream& stream, const GemmInputs& inputs, const void* scale);

  std::string_view library() const { return cublas_ ? "cuBLAS" : "cuBLASLt"; }

  /// The tensors must be packed. They and this object must outlive the launcher.
  Launcher launcher(const Tensor& a, const Tensor& b, const Tensor& c) const;

 private:
  Launcher unfused_swiglu(const Tensor& a, const Tensor& b, const Tensor& c) const;
  void gemm_of_each_group(const Tensor& a, const Tensor& b, const Tensor& c) const;

  Stream stream_;
  GemmKind kind_;
  std::optional<Cublas> cublas_;
  std::optional<CublasLt> cublas_lt_;
};

}  // namespace warpsmith::bench
