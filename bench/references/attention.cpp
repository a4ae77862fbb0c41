#include "bench/references/references.hpp"
#include "bench/workloads/attention_reference.hpp"

namespace warpsmith::bench {
namespace {

kernels::AttentionProblem self_attention(const Problem& problem, bool is_causal) {
  const Shape& shape = problem.shape;
  return {.batch = shape.at(0),
          .heads = shape.at(1),
          .kv_heads = shape.at(1),
          .queries = shape.at(2),
          .keys = shape.at(2),
          .head_size = shape.at(3),
          .dtype = problem.dtype,
          .causal = is_causal};
}

class AttentionWorkload final : public Workload {
 public:
  AttentionWorkload(Stream stream, const kernels::AttentionProblem& problem)
      : stream_(std::move(stream)),
        case_(problem),
        reference_(case_),
        inputs_(case_.upload(stream_.device())) {}

  void verify() override {
    reference_.compare(case_.output_of(stream_, [&](void* out) { launch(inputs_, out); }));
  }

  Contenders new_buffer_set() override {
    const std::array inputs = case_.upload(stream_.device());
    const Buffer out = stream_.device().allocate(inputs[0].size());
    return {[this, inputs, out] { launch(inputs, out.data()); }, nullptr};
  }

  double bytes() const override {
    return static_cast<double>(4 * case_.q.size() * size_of(case_.problem.dtype));
  }

  // By convention, a causal problem counts as exactly half the operations.
  double flops() const override {
    return (case_.problem.causal ? 2 : 4) * static_cast<double>(case_.q.size()) *
           static_cast<double>(case_.problem.keys);
  }

 private:
  void launch(const std::array<Buffer, 3>& inputs, void* out) const {
    const std::array scalars = {Number(case_.scale_in_use())};
    chosen()->launch(stream_, case_.tensors(inputs, out), scalars);
  }

  Stream stream_;
  AttentionCase case_;
  AttentionReference reference_;
  std::array<Buffer, 3> inputs_;
};

Reference attention_reference(bool is_causal, std::vector<Problem> suite) {
  const auto new_workload = [is_causal](const Stream& stream, const PresetKernel& /*kernel*/,
                                        const Problem& problem) {
    return std::make_unique<AttentionWorkload>(stream, self_attention(problem, is_causal));
  };
  return {.new_workload = new_workload,
          .small = {bf16, {1, 3, 200, 128}},
          .suite = std::move(suite),
          .baseline = "cuDNN"};
}

}  // namespace

Reference reference_for_attention() {
  return attention_reference(false, {{bf16, {4, 16, 4096, 128}}, {bf16, {4, 32, 4096, 64}}});
}

Reference reference_for_attention_causal() {
  return attention_reference(true, {{bf16, {4, 16, 4096, 128}}});
}

}  // namespace warpsmith::bench
