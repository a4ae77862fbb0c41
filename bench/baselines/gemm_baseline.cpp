#include "bench/baselines/gemm_baseline.hpp"

#include "warpsmith/kernels/swiglu.hpp"

namespace warpsmith::bench {
namespace {

void* advanced(const Tensor& tensor, std::int64_t elements) {
  return static_cast<std::byte*>(tensor.data) + elements * size_of(tensor.dtype);
}

Tensor matrix_of_group(const Tensor& all, std::int64_t group, std::int64_t rows,
                       std::int64_t columns) {
  return {advanced(all, group * rows * columns), all.device, all.dtype, {rows, columns}};
}

}  // namespace

GemmBaseline::GemmBaseline(const Stream& stream, const GemmInputs& inputs, const void* scale)
    : stream_(stream), kind_(inputs.kind) {
  const kernels::GemmProblem& problem = inputs.problem;
  if (problem.dtype == e5m2) {
    throw Unavailable("cuBLASLt has no product of two e5m2 matrices");
  }
  if (is_fp8(kind_)) {
    cublas_lt_.emplace(stream, CublasLt::Problem{problem.m, problem.n, problem.k,
                                                 problem.fast_accumulation, scale});
  } else {
    cublas_.emplace(stream);
  }
}

Launcher GemmBaseline::launcher(const Tensor& a, const Tensor& b, const Tensor& c) const {
  if (is_fp8(kind_)) {
    return [this, a, b, c] {
      cublas_lt_->gemm(a, b, c);
    };
  }
  if (kind_ == GemmKind::swiglu) {
    return unfused_swiglu(a, b, c);
  }
  if (kind_ == GemmKind::grouped) {
    return [this, a, b, c] {
      gemm_of_each_group(a, b, c);
    };
  }
  return [this, a, b, c] {
    cublas_->gemm(a, b, c);
  };
}

// cuBLAS writes the whole product, and a second kernel gates its halves.
Launcher GemmBaseline::unfused_swiglu(const Tensor& a, const Tensor& b, const Tensor& c) const {
  const std::int64_t m = a.shape[0];
  const std::int64_t n = b.shape[0];
  const Buffer memory = stream_.device().allocate(m * n * size_of(c.dtype));
  const Tensor product = memory.tensor(c.dtype, {m, n});
  const Tensor gate = {product.data, c.device, c.dtype, c.shape, {n, 1}};
  const Tensor up = {advanced(product, n / 2), c.device, c.dtype, c.shape, {n, 1}};
  return [this, memory, a, b, c, product, gate, up] {
    cublas_->gemm(a, b, product);
    kernels::swiglu(stream_, gate, up, c);
  };
}

void GemmBaseline::gemm_of_each_group(const Tensor& a, const Tensor& b, const Tensor& c) const {
  const std::int64_t groups = b.shape[0];
  const std::int64_t m = a.shape[0] / groups;
  const std::int64_t n = b.shape[1];
  const std::int64_t k = b.shape[2];
  for (std::int64_t group = 0; group < groups; ++group) {
    cublas_->gemm(matrix_of_group(a, group, m, k), matrix_of_group(b, group, n, k),
                  matrix_of_group(c, group, m, n));
  }
}

}  // namespace warpsmith::bench
