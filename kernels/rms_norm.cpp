// RMSNorm's host side.
#include "warpsmith/kernels/rms_norm.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/core.h>

#include "common.hpp"
#include "rms_norm_kernel.hpp"

namespace warpsmith::kernels {
namespace {

constexpr int widest_access = 16;

// Two accesses a thread until the block has 256 threads, then up to eight, then more threads.
RmsNormVariant choose_variant(const RmsNormProblem& problem) {
  constexpr int most_accesses = 8;
  constexpr int most_resident_threads = 512;  // With more, eight accesses each would spill.
  const std::int64_t row_bytes = problem.width * size_of(problem.dtype);
  const auto access_bytes =
      static_cast<int>(std::gcd(row_bytes, std::min(problem.alignment, widest_access)));
  const std::int64_t needed = row_bytes / access_bytes;
  if (needed > std::int64_t{most_accesses} * most_resident_threads) {
    return {problem.dtype, access_bytes, 4, 1024, false};
  }
  const auto rounded = static_cast<int>(std::bit_ceil(static_cast<unsigned>(needed)));
  const int threads = std::max(std::clamp(rounded / 2, 32, 256), rounded / most_accesses);
  const auto accesses = static_cast<int>(std::max<std::int64_t>(ceil_div(needed, threads), 1));
  return {problem.dtype, access_bytes, accesses, threads, true};
}

Signature signature(const RmsNormVariant& variant, bool has_dependent_launch) {
  const Expr rows = symbol("rows");
  const Expr width = symbol("width");
  const Expr x_stride = symbol("x_stride");
  const Expr y_stride = symbol("y_stride");
  const Type dtype = variant.dtype;
  const int alignment = variant.access_bytes;
  const auto in_whole_accesses = [&](const Expr& elements) {
    return Requirement{elements % variant.access_elements() == 0,
                       fmt::format("this variant moves {} bytes at a time", alignment)};
  };
  const std::int64_t widest = variant.is_resident ? variant.chunk_elements() : max_size;
  return {.tensors = {{"x", Direction::input, dtype, {rows, width}, {x_stride, 1}, alignment},
                      {"weight", Direction::input, dtype, {width}, {}, alignment},
                      {"y", Direction::output, dtype, {rows, width}, {y_stride, 1}, alignment}},
          .scalars = {{"epsilon", f32}},
          .requirements = {in_whole_accesses(width),
                           in_whole_accesses(x_stride),
                           in_whole_accesses(y_stride),
                           {width <= widest, "this variant was planned for narrower rows"},
                           {y_stride >= width, "the rows of y must not overlap"}},
          .parameters = {pass::Pointer{"x"}, pass::Pointer{"weight"}, pass::Pointer{"y"},
                         pass::Value{s64, x_stride * size_of(dtype)},
                         pass::Value{s64, y_stride * size_of(dtype)}, pass::Value{u32, width},
                         pass::Scalar{"epsilon"}},
          .grid = {select(width > 0, rows, 0), 1, 1},
          .block = {static_cast<std::uint32_t>(variant.threads)},
          .dependent = has_dependent_launch};
}

Program build_program(const RmsNormVariant& variant, ptx::Target target) {
  ptx::ModuleBuilder module = new_module(target.name());
  module.kernel("rms_norm", [&](ptx::Builder& k) { build_rms_norm(k, variant); });
  return {ptx::emit(module.ir()), "rms_norm", signature(variant, target.sm() >= 90)};
}

// The greatest power of two, up to 16, that divides the address of every row.
int row_alignment(const Tensor& tensor) {
  auto offsets = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(tensor.data));
  if (tensor.shape.size() == 2 && tensor.shape[0] > 1) {
    offsets |= static_cast<std::uint64_t>(tensor.stride(0)) * size_of(tensor.dtype);
  }
  return static_cast<int>(std::gcd(offsets, std::uint64_t{widest_access}));
}

}  // namespace

Plan plan_rms_norm(const DeviceInfo& device, const RmsNormProblem& problem) {
  const ptx::Target target(device.target);
  if (target.sm() < 80) {
    refuse("rms_norm", fmt::format("it needs sm_80 or later, but the target is {}", device.target));
  }
  if (problem.dtype != f32 && problem.dtype != f16 && problem.dtype != bf16) {
    refuse("rms_norm",
           fmt::format("the type must be f32, f16 or bf16, but is {}", to_string(problem.dtype)));
  }
  if (problem.alignment < size_of(problem.dtype) ||
      !std::has_single_bit(static_cast<unsigned>(problem.alignment))) {
    refuse("rms_norm",
           fmt::format("the alignment must be a power of two and at least {}, but is {}",
                       size_of(problem.dtype), problem.alignment));
  }
  require_size("rms_norm", "the row count", problem.rows);
  require_size("rms_norm", "the width", problem.width);

  const RmsNormVariant variant = choose_variant(problem);
  return {fmt::format("rms_norm.{}.{}x{}x{}B.{}", to_string(variant.dtype), variant.threads,
                      variant.accesses, variant.access_bytes,
                      variant.is_resident ? "resident" : "two_pass"),
          [variant, target] { return build_program(variant, target); }};
}

void rms_norm(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& y,
              float epsilon) {
  require_matrix("rms_norm", "x", x);
  // A tensor that is not even aligned to its elements is left for the signature to name.
  const int alignment = std::max(
      std::min({row_alignment(x), row_alignment(weight), row_alignment(y)}), size_of(x.dtype));
  const Device& device = stream.device();
  const Plan plan = plan_rms_norm(device.info(), {x.shape[0], x.shape[1], x.dtype, alignment});
  device.load(plan).launch(stream, {x, weight, y}, {epsilon});
}

}  // namespace warpsmith::kernels
