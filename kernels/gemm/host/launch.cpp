// Derives a GEMM problem from tensors, and launches it.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <fmt/core.h>

#include "common/common.hpp"
#include "gemm/host/views.hpp"
#include "gemm/variant.hpp"
#include "warpsmith/kernels/gemm_fp8_blockwise.hpp"
#include "warpsmith/kernels/grouped_gemm.hpp"

namespace warpsmith::kernels {
namespace {

void require_rank(std::string_view kernel, std::string_view name, const Tensor& tensor,
                  std::size_t rank) {
  if (tensor.shape.size() != rank) {
    refuse(kernel,
           fmt::format("'{}' must have rank {}, but has rank {}", name, rank, tensor.shape.size()));
  }
  if (tensor.strides.size() != 0 && tensor.strides.size() != rank) {
    refuse(kernel,
           fmt::format("'{}' has rank {}, but {} strides", name, rank, tensor.strides.size()));
  }
}

// The alignment in bytes of the contiguous elements along dimension `inner`. Returns the element
// size if that dimension is not contiguous.
int alignment_along(const Tensor& tensor, std::size_t inner) {
  const int element = std::max(size_of(tensor.dtype), 1);
  auto offsets = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(tensor.data));
  for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
    const std::int64_t stride = tensor.stride(d);
    if (tensor.shape[d] > 1 && (d == inner ? stride != 1 : stride < 0)) {
      return element;
    }
    offsets |= tensor.shape[d] > 1 && d != inner ? static_cast<std::uint64_t>(stride) * element : 0;
  }
  // A tensor that is not even aligned to its element size is reported by the signature check.
  return std::max(static_cast<int>(std::gcd(offsets, std::uint64_t{gemms::unit_bytes})), element);
}

struct Layout {
  Major major;
  int alignment;
};

Layout layout_of(const Tensor& operand) {
  const std::size_t depth = operand.shape.size() - 1;
  const int along_k = alignment_along(operand, depth);
  const int along_lines = alignment_along(operand, depth - 1);
  const bool are_lines_closer =
      operand.shape[depth - 1] > 1 &&
      std::abs(operand.stride(depth - 1)) < std::abs(operand.stride(depth));
  if (along_lines > along_k ||
      (along_lines == along_k && along_k < gemms::unit_bytes && are_lines_closer)) {
    return {Major::mn, along_lines};
  }
  return {Major::k, along_k};
}

// The last two dimensions of each are the matrix.
GemmProblem problem_of(const Tensor& a, const Tensor& b, const Tensor& c) {
  const Layout of_a = layout_of(a);
  const Layout of_b = layout_of(b);
  return {.m = a.shape[a.shape.size() - 2],
          .n = b.shape[b.shape.size() - 2],
          .k = a.shape[a.shape.size() - 1],
          .dtype = a.dtype,
          .out_dtype = c.dtype,
          .a_major = of_a.major,
          .b_major = of_b.major,
          .batches = b.shape.size() == 3 ? std::optional(b.shape[0]) : std::nullopt,
          .alignment = std::min(of_a.alignment, std::max(of_b.alignment, size_of(a.dtype))),
          .out_alignment = alignment_along(c, c.shape.size() - 1)};
}

std::vector<Tensor> all_tensors(std::vector<Tensor> own, const GemmOptions& options) {
  own.insert(own.end(), options.tensors.begin(), options.tensors.end());
  return own;
}

void launch_tuned(const Stream& stream, GemmProblem problem, std::span<const Tensor> views,
                  const GemmOptions& options) {
  const DeviceInfo& device = stream.device().info();
  problem.fast_accumulation = options.fast_accumulation;
  problem.dependent_launch = options.dependent_launch;
  const std::optional<GemmConfig> tuned =
      options.tuning == nullptr
          ? std::nullopt
          : gemms::tuned_config(*options.tuning, device, problem, options.epilogue);
  const Plan plan = plan_gemm(device, problem, options.epilogue, tuned);
  stream.device().load(plan).launch(stream, views, options.scalars);
}

}  // namespace

GemmProblem gemm_problem(const Tensor& a, const Tensor& b, const Tensor& c) {
  const std::size_t rank = a.shape.size() == 3 ? 3 : 2;
  require_rank("gemm", "a", a, rank);
  require_rank("gemm", "b", b, rank);
  require_rank("gemm", "c", c, rank);
  return problem_of(a, b, c);
}

GemmProblem gemms::grouped_problem(const Tensor& a, const Tensor& b, const Tensor& c) {
  require_rank("grouped_gemm", "a", a, 2);
  require_rank("grouped_gemm", "b", b, 3);
  require_rank("grouped_gemm", "c", c, 2);
  return problem_of(a, b, c);
}

void gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c,
          const GemmOptions& options) {
  const std::vector views = gemms::gemm_views(all_tensors({a, b, c}, options), options.epilogue);
  launch_tuned(stream, problem_of(views[0], views[1], views[2]), views, options);
}

void gemm_fp8_blockwise(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c,
                        const Tensor& a_scales, const Tensor& b_scales,
                        const GemmOptions& options) {
  const std::vector views =
      gemms::blockwise_views(all_tensors({a, b, c, a_scales, b_scales}, options), options.epilogue);
  GemmProblem problem = problem_of(views[0], views[1], views[2]);
  problem.has_block_scales = true;
  launch_tuned(stream, problem, views, options);
}

void grouped_gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c,
                  const Tensor& offsets, const GemmOptions& options) {
  GemmProblem problem = gemms::grouped_problem(a, b, c);
  if (options.tuning != nullptr) {
    refuse("grouped_gemm", "it takes no tuning, because only the device knows the groups' sizes");
  }
  problem.fast_accumulation = options.fast_accumulation;
  problem.dependent_launch = options.dependent_launch;
  const DeviceInfo& device = stream.device().info();
  Plan plan = plan_grouped_gemm(device, problem, options.epilogue);
  if (options.zero_unused_rows) {
    plan = gemms::with_unused_rows_cleared(std::move(plan), device, c.dtype);
  }
  const std::vector views =
      gemms::grouped_views(all_tensors({a, b, c, offsets}, options), options.epilogue);
  stream.device().load(plan).launch(stream, views, options.scalars);
}

}  // namespace warpsmith::kernels
