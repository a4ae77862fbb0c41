#include "gemm_workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "cublas_lt.hpp"
#include "host_data.hpp"
#include "warpsmith/kernels/grouped_gemm.hpp"
#include "warpsmith/kernels/swiglu.hpp"
#include "warpsmith/kernels/tiled_gemm.hpp"

namespace warpsmith::bench {
namespace {

// The multiplications that the host spends on a reference.
constexpr std::int64_t reference_budget = 100'000'000;

constexpr double fp8_scale = 0.5;

bool is_fp8(GemmKind kind) {
  return kind == GemmKind::fp8_fast || kind == GemmKind::fp8_promoted;
}

// The tensors a, b and c, and what keeps them.
struct Operands {
  std::array<Buffer, 2> inputs;
  std::array<Tensor, 3> tensors;
};

class GemmWorkload final : public Workload {
 public:
  GemmWorkload(GemmKind kind, const Stream& stream, const Problem& problem)
      : kind_(kind),
        stream_(stream),
        kernel_(stream.device().load(plan_of(kind, stream.device().info(), problem))),
        problem_(task_of(kind, problem).problem),
        groups_(problem_.batches.value_or(1)),
        columns_(kind == GemmKind::swiglu ? problem_.n / 2 : problem_.n),
        out_dtype_(is_fp8(kind) ? bf16 : problem.dtype),
        a_(HostArray::random(problem.dtype, problem_.m * problem_.k, 1)),
        b_(HostArray::random(problem.dtype, groups_ * problem_.n * problem_.k, 2)),
        extra_(upload_extra()) {}

  void verify() override {
    const GuardedOutput ours(stream_.device(), out_dtype_, problem_.m, columns_);
    Operands operands = upload(ours.tensor());
    launch(operands);
    stream_.synchronize();
    const HostArray c = ours.download();
    compare_with_reference(c);

    if (stream_.device().info().id.kind == DeviceKind::cuda && kind_ == GemmKind::plain) {
      const GuardedOutput theirs(stream_.device(), out_dtype_, problem_.m, columns_);
      operands.tensors[2] = theirs.tensor();
      launch_baseline(operands);
      stream_.synchronize();
      compare_with_baseline(c, theirs.download());
    }
  }

  Contenders new_buffer_set() override {
    const Buffer c = stream_.device().allocate(problem_.m * columns_ * size_of(out_dtype_));
    const Operands operands = upload(c.tensor(out_dtype_, {problem_.m, columns_}));
    const Launcher baseline = [this, c, operands] {
      launch_baseline(operands);
    };
    if (kind_ == GemmKind::swiglu) {
      return {[this, c, operands] { launch(operands); }, unfused_swiglu(operands)};
    }
    const bool has_cublas =
        kind_ != GemmKind::grouped && stream_.device().info().id.kind == DeviceKind::cuda;
    return {[this, c, operands] { launch(operands); }, has_cublas ? baseline : nullptr};
  }

  double bytes() const override {
    return static_cast<double>((a_.size() + b_.size()) * size_of(problem_.dtype) +
                               problem_.m * columns_ * size_of(out_dtype_));
  }
  double flops() const override {
    return 2 * static_cast<double>(problem_.m * problem_.n) * static_cast<double>(problem_.k);
  }

 private:
  // The groups' offsets, or else the scale.
  Buffer upload_extra() const {
    std::vector<std::int32_t> words = {std::bit_cast<std::int32_t>(static_cast<float>(fp8_scale))};
    words.resize(groups_);
    for (std::int64_t group = 0; group < groups_ && kind_ == GemmKind::grouped; ++group) {
      words[group] = static_cast<std::int32_t>(problem_.m / groups_ * (group + 1));
    }
    const Buffer buffer = stream_.device().allocate(words.size() * sizeof words[0]);
    buffer.write(std::as_bytes(std::span(words)));
    return buffer;
  }

  Operands upload(const Tensor& c) const {
    const Buffer a = a_.upload(stream_.device());
    const Buffer b = b_.upload(stream_.device());
    const Extents b_shape = problem_.batches ? Extents{groups_, problem_.n, problem_.k}
                                             : Extents{problem_.n, problem_.k};
    return {
        {a, b},
        {a.tensor(problem_.dtype, {problem_.m, problem_.k}), b.tensor(problem_.dtype, b_shape), c}};
  }

  void launch(const Operands& operands) const {
    std::vector<Tensor> tensors(operands.tensors.begin(), operands.tensors.end());
    if (kind_ == GemmKind::grouped) {
      tensors.push_back(extra_.tensor(s32, {groups_}));
    } else if (is_fp8(kind_)) {
      tensors.resize(5, extra_.tensor(f32, {1}));
    }
    kernel_.launch(stream_, tensors);
  }

  void launch_baseline(const Operands& operands) {
    const auto& [a, b, c] = operands.tensors;
    if (is_fp8(kind_)) {
      if (!cublas_lt_) {
        cublas_lt_.emplace(stream_, CublasLt::Problem{problem_.m, problem_.n, problem_.k,
                                                      problem_.fast_accumulation, extra_.data()});
      }
      cublas_lt_->gemm(a, b, c);
      return;
    }
    if (!cublas_) {
      cublas_.emplace(stream_);
    }
    cublas_->gemm(a, b, c);
  }

  // cuBLAS writes the whole product, and a second kernel gates its halves.
  Launcher unfused_swiglu(const Operands& fused) {
    const Buffer product = stream_.device().allocate(problem_.m * problem_.n * size_of(out_dtype_));
    Operands operands = fused;
    const Tensor y =
        std::exchange(operands.tensors[2], product.tensor(out_dtype_, {problem_.m, problem_.n}));
    const Tensor gate = {product.data(), y.device, out_dtype_, y.shape, {problem_.n, 1}};
    Tensor up = gate;
    up.data = static_cast<std::byte*>(gate.data) + columns_ * size_of(out_dtype_);
    return [this, product, operands, gate, up, y] {
      launch_baseline(operands);
      kernels::swiglu(stream_, gate, up, y);
    };
  }

  // Every element of a small problem, and a random sample of a large one.
  void compare_with_reference(const HostArray& c) const {
    const std::int64_t k = problem_.k;
    const std::int64_t count =
        std::min(c.size(), ceil_div(reference_budget, std::max<std::int64_t>(k, 1)));
    const std::vector<float> a = a_.floats();
    const std::vector<float> b = b_.floats();
    const auto dot = [&](std::int64_t row, std::int64_t column) {
      const std::int64_t line = row / (problem_.m / groups_) * problem_.n + column;
      double sum = 0;
      for (std::int64_t depth = 0; depth < k; ++depth) {
        sum += double{a[row * k + depth]} * b[line * k + depth];
      }
      return sum;
    };
    std::mt19937_64 engine(c.size());
    for (std::int64_t i = 0; i < count; ++i) {
      const auto index = count == c.size() ? i : static_cast<std::int64_t>(engine() % c.size());
      const std::int64_t row = index / columns_;
      const std::int64_t column = index % columns_;
      double want = dot(row, column) * (is_fp8(kind_) ? fp8_scale * fp8_scale : 1);
      Tolerance tolerance = {rounding_error(out_dtype_) + 1e-5, error_of_a_sum()};
      if (kind_ == GemmKind::swiglu) {
        const double up = dot(row, columns_ + column);
        tolerance.absolute *= 1 + 1.1 * std::abs(up) + std::abs(want);
        want = want / (1 + std::exp(-want)) * up;
      }
      if (!tolerance.admits(c[index], want)) {
        report_mismatch("the float64 reference", row, column, c[index], want);
      }
    }
  }

  // The tensor core truncates each term to the last place of the sum so far, which is about the
  // root of the terms that it has. For 8-bit floats that place is the 14th bit.
  double error_of_a_sum() const {
    const auto k = static_cast<double>(problem_.k);
    if (!is_fp8(kind_)) {
      return std::ldexp(k, -17);
    }
    const double run = kind_ == GemmKind::fp8_fast ? k : std::min(k, 128.0);
    return std::ldexp(k * (std::sqrt(run) + 8), -16) * fp8_scale * fp8_scale + 0.01;
  }

  // Covers what a sample leaves out. cuBLAS may round partial sums to bf16, so this is looser.
  void compare_with_baseline(const HostArray& ours, const HostArray& theirs) const {
    const Tolerance tolerance = {2 * rounding_error(bf16),
                                 std::sqrt(static_cast<double>(problem_.k)) / 32};
    for (std::int64_t i = 0; i < ours.size(); ++i) {
      if (!tolerance.admits(ours[i], theirs[i])) {
        report_mismatch("cuBLAS", i / columns_, i % columns_, ours[i], theirs[i]);
      }
    }
  }

  GemmKind kind_;
  Stream stream_;
  Kernel kernel_;
  kernels::GemmProblem problem_;
  std::int64_t groups_;
  std::int64_t columns_;
  Type out_dtype_;
  HostArray a_;
  HostArray b_;
  Buffer extra_;
  std::optional<Cublas> cublas_;
  std::optional<CublasLt> cublas_lt_;
};

}  // namespace

GemmTask task_of(GemmKind kind, const Problem& problem) {
  const Shape& shape = problem.shape;
  if (is_fp8(kind) ? problem.dtype != e4m3 : size_of(problem.dtype) == 1) {
    throw Error("argument",
                "gemm_fp8 and gemm_fp8_promoted take e4m3, and the other GEMMs bf16 or f16");
  }
  if (kind == GemmKind::grouped) {
    const std::int64_t rows = std::min(shape.at(0), std::int64_t{1} << 31U) *
                              std::min(shape.at(1), std::int64_t{1} << 31U);
    return {{.m = rows,
             .n = shape.at(2),
             .k = shape.at(3),
             .dtype = problem.dtype,
             .batches = shape[0]},
            {}};
  }
  GemmTask task = {{shape.at(0), shape.at(1), shape.at(2), problem.dtype}, {}};
  task.problem.fast_accumulation = kind == GemmKind::fp8_fast;
  if (kind == GemmKind::swiglu || is_fp8(kind)) {
    task.epilogue = {is_fp8(kind) ? kernels::epilogues::tensor_scales()
                                  : kernels::epilogues::swiglu()};
  }
  return task;
}

Plan plan_of(GemmKind kind, const DeviceInfo& device, const Problem& problem) {
  const GemmTask task = task_of(kind, problem);
  if (kind == GemmKind::tiled) {
    const auto alignment = static_cast<int>(std::gcd(task.problem.k * size_of(problem.dtype), 16));
    return kernels::plan_tiled_gemm(device, problem.dtype, alignment);
  }
  return kind == GemmKind::grouped
             ? kernels::plan_grouped_gemm(device, task.problem)
             : kernels::plan_gemm(device, task.problem, task.epilogue, problem.config);
}

std::unique_ptr<Workload> gemm_workload(GemmKind kind, const Stream& stream,
                                        const Problem& problem) {
  return std::make_unique<GemmWorkload>(kind, stream, problem);
}

}  // namespace warpsmith::bench
