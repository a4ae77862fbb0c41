#include "bench/workloads/gemm_workload.hpp"

#include <utility>

#include "bench/baselines/gemm_baseline.hpp"
#include "bench/workloads/gemm_reference.hpp"

namespace warpsmith::bench {
namespace {

// A and B on the device, and what keeps them there.
struct Operands {
  std::array<Buffer, 2> buffers;
  Tensor a;
  Tensor b;
  std::vector<Tensor> block_scales = {};
};

class GemmWorkload final : public Workload {
 public:
  GemmWorkload(GemmKind kind, Stream stream, const Problem& problem)
      : stream_(std::move(stream)),
        inputs_(kind, problem),
        reference_(inputs_),
        operands_(upload()),
        extra_(upload_extra()) {
    if (stream_.device().info().id.kind == DeviceKind::cuda) {
      run_baseline();
    }
  }

  void verify() override {
    const HostArray c = result_of(operands_);
    reference_.compare(c);
    if (baseline_) {
      compare_with_baseline(has_block_scales() ? result_of(with_one_scale(operands_)) : c);
    }
  }

  Contenders new_buffer_set() override {
    const Operands operands = upload();
    const Buffer output = stream_.device().allocate(output_bytes());
    const Tensor c = output.tensor(inputs_.out_dtype, {inputs_.problem.m, inputs_.columns});
    // One call per group is fine for verification, but is not a fair baseline for a single launch.
    const bool has_rival = baseline_ && inputs_.kind != GemmKind::grouped;
    return {[this, operands, output, c] { launch(operands, c); },
            has_rival ? baseline_->launcher(operands.a, operands.b, c) : nullptr};
  }

  double bytes() const override {
    const std::int64_t elements = inputs_.a.size() + inputs_.b.size();
    const std::int64_t scales = inputs_.a_scales.size() + inputs_.b_scales.size();
    return static_cast<double>(elements * size_of(inputs_.problem.dtype) + scales * size_of(f32) +
                               output_bytes());
  }

  double flops() const override {
    const kernels::GemmProblem& problem = inputs_.problem;
    return 2 * static_cast<double>(problem.m * problem.n) * static_cast<double>(problem.k);
  }

  std::string why_no_baseline() const override { return why_no_baseline_; }

 private:
  bool has_block_scales() const { return inputs_.kind == GemmKind::fp8_blockwise; }

  // The baseline has one scale for each tensor, so to compare with it, all blocks share that scale.
  Operands with_one_scale(Operands operands) const {
    for (Tensor& scales : operands.block_scales) {
      const Extents shape = scales.shape;
      scales = extra_.tensor(f32, {1});
      scales.shape = shape;
      scales.strides = {0, 0};
    }
    return operands;
  }

  HostArray result_of(const Operands& operands) const {
    const GuardedOutput output = new_output();
    launch(operands, output.tensor());
    stream_.synchronize();
    return output.download();
  }

  std::int64_t output_bytes() const {
    return inputs_.problem.m * inputs_.columns * size_of(inputs_.out_dtype);
  }

  GuardedOutput new_output() const {
    return {stream_.device(), inputs_.out_dtype, inputs_.problem.m, inputs_.columns};
  }

  Operands upload() const {
    const kernels::GemmProblem& problem = inputs_.problem;
    const Buffer a = inputs_.a.upload(stream_.device());
    const Buffer b = inputs_.b.upload(stream_.device());
    const Extents b_shape = problem.batches ? Extents{inputs_.groups, problem.n, problem.k}
                                            : Extents{problem.n, problem.k};
    Operands operands = {
        {a, b}, a.tensor(problem.dtype, {problem.m, problem.k}), b.tensor(problem.dtype, b_shape)};
    if (has_block_scales()) {
      const auto upload_scales = [&](const HostArray& scales, std::int64_t rows) {
        return scales.upload(stream_.device()).tensor(f32, {rows, inputs_.blocks_in_row});
      };
      operands.block_scales = {upload_scales(inputs_.a_scales, problem.m),
                               upload_scales(inputs_.b_scales, ceil_div(problem.n, block_size))};
    }
    return operands;
  }

  // The groups' offsets, or else the scale.
  Buffer upload_extra() const {
    if (inputs_.kind != GemmKind::grouped) {
      return stream_.device().upload(std::vector{fp8_scale});
    }
    std::vector<std::int32_t> offsets;
    for (std::int64_t group = 1; group <= inputs_.groups; ++group) {
      offsets.push_back(static_cast<std::int32_t>(inputs_.problem.m / inputs_.groups * group));
    }
    return stream_.device().upload(offsets);
  }

  void launch(const Operands& operands, const Tensor& c) const {
    std::vector<Tensor> tensors = {operands.a, operands.b, c};
    if (inputs_.kind == GemmKind::grouped) {
      tensors.push_back(extra_.tensor(s32, {inputs_.groups}));
    } else if (has_block_scales()) {
      tensors.insert(tensors.end(), operands.block_scales.begin(), operands.block_scales.end());
    } else if (is_fp8(inputs_.kind)) {
      tensors.resize(5, extra_.tensor(f32, {1}));
    }
    chosen()->launch(stream_, tensors);
  }

  // Without the vendor's library, the kernel can still be validated against float64 and timed.
  void run_baseline() {
    try {
      baseline_.emplace(stream_, inputs_, extra_.data());
      const GuardedOutput output = new_output();
      const Launcher launch = baseline_->launcher(operands_.a, operands_.b, output.tensor());
      launch();
      stream_.synchronize();
      baseline_output_ = output.download();
    } catch (const Unavailable& error) {
      baseline_.reset();
      why_no_baseline_ = error.diagnostic().message;
    }
  }

  // This covers the elements outside the sample, and shows that the baseline does the same work.
  void compare_with_baseline(const HostArray& ours) const {
    const HostArray& theirs = *baseline_output_;
    const std::int64_t index = ours.find_difference(theirs, reference_.between_libraries());
    if (index < ours.size()) {
      report_mismatch(baseline_->library(), index / inputs_.columns, index % inputs_.columns,
                      ours[index], theirs[index]);
    }
  }

  Stream stream_;
  GemmInputs inputs_;
  GemmReference reference_;
  Operands operands_;
  Buffer extra_;
  std::optional<GemmBaseline> baseline_;
  std::optional<HostArray> baseline_output_;
  std::string why_no_baseline_;
};

}  // namespace

NewWorkload gemm_workload(GemmKind kind) {
  return [kind](const Stream& stream, const PresetKernel& /*kernel*/, const Problem& problem) {
    return std::make_unique<GemmWorkload>(kind, stream, problem);
  };
}

}  // namespace warpsmith::bench
