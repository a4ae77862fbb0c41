#include <cmath>

#include "catalog.hpp"
#include "host_data.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::bench {
namespace {

constexpr float epsilon = 1e-6F;

Plan plan(const DeviceInfo& device, const Problem& problem) {
  return kernels::plan_rms_norm(device, {problem.shape.at(0), problem.shape.at(1), problem.dtype});
}

class RmsNormWorkload final : public Workload {
 public:
  RmsNormWorkload(const Stream& stream, const Problem& problem)
      : stream_(stream),
        kernel_(stream.device().load(plan(stream.device().info(), problem))),
        dtype_(problem.dtype),
        rows_(problem.shape[0]),
        width_(problem.shape[1]),
        x_(HostArray::random(dtype_, rows_ * width_, 1)),
        weight_(HostArray::random(dtype_, width_, 2)),
        device_weight_(weight_.upload(stream.device())) {}

  void verify() override {
    const Buffer x = x_.upload(stream_.device());
    const GuardedOutput output(stream_.device(), dtype_, rows_, width_);
    launch(x, output.tensor());
    stream_.synchronize();
    const HostArray y = output.download();
    for (std::int64_t row = 0; row < rows_; ++row) {
      compare_row(y, row);
    }
  }

  Contenders new_buffer_set() override {
    const Buffer x = x_.upload(stream_.device());
    const Buffer y = stream_.device().allocate(x.size());
    return {[this, x, y] { launch(x, y.tensor(dtype_, {rows_, width_})); },
            [this, x, y] { stream_.copy(y.data(), x.data(), x.size()); }};
  }

  double bytes() const override { return 2 * static_cast<double>(x_.size()) * size_of(dtype_); }
  double flops() const override { return 0; }

 private:
  void launch(const Buffer& x, const Tensor& y) const {
    kernel_.launch(stream_,
                   {x.tensor(dtype_, {rows_, width_}), device_weight_.tensor(dtype_, {width_}), y},
                   {epsilon});
  }

  void compare_row(const HostArray& y, std::int64_t row) const {
    // One rounding of the result, the errors of f32 arithmetic, and f16's subnormal step.
    const Tolerance tolerance = {rounding_error(dtype_) + 2e-6, 6e-8};
    const std::int64_t start = row * width_;
    double squares = 0;
    for (std::int64_t i = 0; i < width_; ++i) {
      squares += std::pow(x_[start + i], 2);
    }
    const double scale = 1 / std::sqrt(squares / static_cast<double>(width_) + epsilon);
    for (std::int64_t i = 0; i < width_; ++i) {
      const double want = x_[start + i] * scale * weight_[i];
      if (!tolerance.admits(y[start + i], want)) {
        report_mismatch("the float64 reference", row, i, y[start + i], want);
      }
    }
  }

  Stream stream_;
  Kernel kernel_;
  Type dtype_;
  std::int64_t rows_;
  std::int64_t width_;
  HostArray x_;
  HostArray weight_;
  Buffer device_weight_;
};

std::unique_ptr<Workload> workload(const Stream& stream, const Problem& problem) {
  return std::make_unique<RmsNormWorkload>(stream, problem);
}

}  // namespace

LibraryKernel rms_norm_entry() {
  return {.name = "rms_norm",
          .summary = "RMS normalization of rows in f32, f16 or bf16, for sm_80 and later",
          .shape_names = "ROWSxWIDTH",
          .baseline = "device copy",
          .large = {bf16, {4096, 4096}},
          .small = {bf16, {37, 3000}},
          .suite = {{f32, {2048, 8192}},
                    {bf16, {32, 4096}},
                    {bf16, {256, 4096}},
                    {bf16, {4096, 4096}},
                    {bf16, {16384, 8192}},
                    {bf16, {32768, 1024}}},
          .plan = plan,
          .workload = workload};
}

}  // namespace warpsmith::bench
