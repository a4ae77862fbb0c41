#include <algorithm>
#include <cmath>
#include <random>

#include "catalog.hpp"
#include "cublas.hpp"
#include "host_data.hpp"
#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::bench {
namespace {

// The multiplications that the host spends on a reference.
constexpr std::int64_t reference_budget = 100'000'000;

Plan plan(const DeviceInfo& device, const Problem& problem) {
  const Shape& shape = problem.shape;
  return kernels::plan_gemm(device, {shape.at(0), shape.at(1), shape.at(2), problem.dtype});
}

class GemmWorkload final : public Workload {
 public:
  GemmWorkload(const Stream& stream, const Problem& problem)
      : stream_(stream),
        kernel_(stream.device().load(plan(stream.device().info(), problem))),
        m_(problem.shape[0]),
        n_(problem.shape[1]),
        k_(problem.shape[2]),
        a_(HostArray::random(bf16, m_ * k_, 1)),
        b_(HostArray::random(bf16, n_ * k_, 2)) {}

  void verify() override {
    const Buffer a = a_.upload(stream_.device());
    const Buffer b = b_.upload(stream_.device());
    const GuardedOutput ours(stream_.device(), bf16, m_, n_);
    kernel_.launch(stream_, {a.tensor(bf16, {m_, k_}), b.tensor(bf16, {n_, k_}), ours.tensor()});
    stream_.synchronize();
    const HostArray c = ours.download();
    compare_with_reference(c);

    if (stream_.device().info().id.kind == DeviceKind::cuda) {
      const GuardedOutput theirs(stream_.device(), bf16, m_, n_);
      cublas()->gemm(a.tensor(bf16, {m_, k_}), b.tensor(bf16, {n_, k_}), theirs.tensor());
      stream_.synchronize();
      compare_with_baseline(c, theirs.download());
    }
  }

  Contenders new_buffer_set() override {
    const Device& device = stream_.device();
    const std::array buffers = {a_.upload(device), b_.upload(device),
                                device.allocate(m_ * n_ * size_of(bf16))};
    const std::array tensors = {buffers[0].tensor(bf16, {m_, k_}),
                                buffers[1].tensor(bf16, {n_, k_}),
                                buffers[2].tensor(bf16, {m_, n_})};
    return {[this, buffers, tensors] { kernel_.launch(stream_, tensors); },
            [this, buffers, tensors] { cublas()->gemm(tensors[0], tensors[1], tensors[2]); }};
  }

  double bytes() const override {
    return static_cast<double>((m_ * k_ + n_ * k_ + m_ * n_) * size_of(bf16));
  }
  double flops() const override {
    return 2 * static_cast<double>(m_ * n_) * static_cast<double>(k_);
  }

 private:
  std::shared_ptr<Cublas> cublas() {
    if (!cublas_) {
      cublas_ = std::make_shared<Cublas>(stream_);
    }
    return cublas_;
  }

  // Every element of a small problem, and a random sample of a large one.
  void compare_with_reference(const HostArray& c) const {
    // The tensor core truncates as it sums, so its error grows with K.
    const Tolerance tolerance = {rounding_error(bf16), std::ldexp(static_cast<double>(k_), -17)};
    const std::int64_t count = std::min(c.size(), ceil_div(reference_budget, k_));
    const std::vector<float> a = a_.floats();
    const std::vector<float> b = b_.floats();
    std::mt19937_64 engine(c.size());
    for (std::int64_t i = 0; i < count; ++i) {
      const auto index = count == c.size() ? i : static_cast<std::int64_t>(engine() % c.size());
      const std::int64_t row = index / n_;
      const std::int64_t column = index % n_;
      double sum = 0;
      for (std::int64_t depth = 0; depth < k_; ++depth) {
        sum += double{a[row * k_ + depth]} * b[column * k_ + depth];
      }
      if (!tolerance.admits(c[index], sum)) {
        report_mismatch("the float64 reference", row, column, c[index], sum);
      }
    }
  }

  // Covers what a sample leaves out. cuBLAS may round partial sums to bf16, so this is looser.
  void compare_with_baseline(const HostArray& ours, const HostArray& theirs) const {
    const Tolerance tolerance = {2 * rounding_error(bf16), std::sqrt(static_cast<double>(k_)) / 32};
    for (std::int64_t i = 0; i < ours.size(); ++i) {
      if (!tolerance.admits(ours[i], theirs[i])) {
        report_mismatch("cuBLAS", i / n_, i % n_, ours[i], theirs[i]);
      }
    }
  }

  Stream stream_;
  Kernel kernel_;
  std::int64_t m_;
  std::int64_t n_;
  std::int64_t k_;
  HostArray a_;
  HostArray b_;
  std::shared_ptr<Cublas> cublas_;
};

std::unique_ptr<Workload> workload(const Stream& stream, const Problem& problem) {
  return std::make_unique<GemmWorkload>(stream, problem);
}

}  // namespace

LibraryKernel gemm_entry() {
  return {.name = "gemm",
          .summary = "C = A * B^T in bf16, for sm_90a",
          .shape_names = "MxNxK",
          .baseline = "cuBLAS",
          .large = {bf16, {4096, 4096, 4096}},
          .small = {bf16, {300, 520, 200}},
          .suite = {{bf16, {1024, 1024, 1024}},
                    {bf16, {2048, 2048, 2048}},
                    {bf16, {4096, 4096, 4096}},
                    {bf16, {8192, 8192, 8192}},
                    {bf16, {4096, 14336, 4096}},
                    {bf16, {4096, 4096, 14336}},
                    {bf16, {8192, 8192, 1024}},
                    {bf16, {3000, 5000, 2000}},
                    {bf16, {512, 4096, 4096}},
                    {bf16, {128, 8192, 8192}},
                    {bf16, {16, 8192, 8192}}},
          .plan = plan,
          .workload = workload};
}

}  // namespace warpsmith::bench
