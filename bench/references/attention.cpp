#include "bench/references/references.hpp"
#include "bench/workloads/decode_case.hpp"

namespace warpsmith::bench {
namespace {

// Decoding is bound by memory, so its baseline is a copy. That reads k and writes as much again,
// which is as many bytes as k and v have.
template <class Case>
class AttentionWorkload final : public Workload {
 public:
  AttentionWorkload(Stream stream, Case inputs)
      : stream_(std::move(stream)),
        case_(std::move(inputs)),
        reference_(plain()),
        inputs_(case_.upload(stream_.device())) {}

  void verify() override {
    const AttentionOutputs outputs(stream_.device(), plain().problem);
    launch(outputs.among(inputs_));
    reference_.compare(outputs.download(stream_));
  }

  Contenders new_buffer_set() override {
    const Device& device = stream_.device();
    const std::vector tensors =
        AttentionOutputs(device, plain().problem).among(case_.upload(device));
    Contenders contenders = {[this, tensors] { launch(tensors); }, nullptr};
    if (is_decoding) {
      const Buffer copy = device.allocate(plain().k.bytes().size());
      contenders.baseline = [this, copy, keys = tensors[1]] {
        stream_.copy(copy.data(), keys.data, copy.size());
      };
    }
    return contenders;
  }

  double bytes() const override {
    return static_cast<double>(2 * (plain().q.bytes().size() + plain().k.bytes().size()));
  }

  // By convention, a score on the causal diagonal counts as half.
  double flops() const override {
    const kernels::AttentionProblem& problem = plain().problem;
    double scores = 0;
    for (std::int64_t query = 0; !is_decoding && query < problem.queries; ++query) {
      const auto keys = static_cast<double>(plain().keys_seen_by(query).count);
      scores += problem.causal && keys > 0 ? keys - 0.5 : keys;
    }
    return 4 * scores * static_cast<double>(problem.batch * problem.heads * problem.head_size);
  }

 private:
  static constexpr bool is_decoding = std::is_same_v<Case, DecodeCase>;

  const AttentionCase& plain() const {
    if constexpr (is_decoding) {
      return case_.plain;
    } else {
      return case_;
    }
  }

  void launch(const std::vector<Tensor>& tensors) const {
    chosen()->launch(stream_, tensors, std::array{Number(plain().scale_in_use())});
  }

  Stream stream_;
  Case case_;
  AttentionReference reference_;
  std::vector<Tensor> inputs_;
};

// The lengths grow linearly, from nearly none to twice the mean.
std::vector<std::int32_t> uneven_offsets(std::int64_t sequences, std::int64_t tokens) {
  std::vector<std::int32_t> offsets = {0};
  for (std::int64_t i = 1; i <= sequences; ++i) {
    offsets.push_back(static_cast<std::int32_t>(tokens * i / sequences * i / sequences));
  }
  return offsets;
}

std::unique_ptr<Workload> new_attention_workload(const Stream& stream, const PresetKernel& kernel,
                                                 const Problem& problem) {
  const std::vector<Tensor> tensors = kernel.tensors(problem);
  const KernelCall call = {tensors, {}, kernel.options};
  const Extents& q = tensors[0].shape;
  AttentionCase inputs({.batch = q[0],
                        .heads = q[1],
                        .kv_heads = tensors[1].shape[1],
                        .queries = q[2],
                        .keys = tensors[1].shape[2],
                        .head_size = q[3],
                        .dtype = problem.dtype,
                        .causal = call.has("causal"),
                        .bottom_right = call.has("bottom_right"),
                        .has_offsets = call.has("offsets"),
                        .has_lse = call.has("lse")});
  if (call.has("offsets")) {
    inputs.query_offsets = uneven_offsets(problem.shape.at(0), q[2]);
    inputs.key_offsets = inputs.query_offsets;
  }
  return std::make_unique<AttentionWorkload<AttentionCase>>(stream, std::move(inputs));
}

std::unique_ptr<Workload> new_decode_workload(const Stream& stream, const PresetKernel& kernel,
                                              const Problem& problem) {
  const KernelCall call = {{}, {}, kernel.options};
  const Shape& shape = problem.shape;
  DecodeCase inputs({.batch = shape.at(0),
                     .heads = shape.at(1),
                     .kv_heads = shape.at(2),
                     .queries = shape.at(3),
                     .keys = shape.at(4),
                     .head_size = shape.at(5),
                     .dtype = problem.dtype,
                     .page_size = call.has("page_table") ? shape.at(6) : 0,
                     .has_lengths = call.has("lengths")});
  return std::make_unique<AttentionWorkload<DecodeCase>>(stream, std::move(inputs));
}

}  // namespace

Reference reference_for_attention() {
  return {.new_workload = new_attention_workload,
          .small = {bf16, {1, 3, 200, 128}},
          .suite = {{bf16, {4, 16, 4096, 128}}, {bf16, {4, 32, 4096, 64}}},
          .baseline = "cuDNN"};
}

Reference reference_for_attention_causal() {
  return {.new_workload = new_attention_workload,
          .small = {bf16, {1, 3, 200, 128}},
          .baseline = "cuDNN"};
}

Reference reference_for_attention_extend() {
  return {.new_workload = new_attention_workload,
          .small = {bf16, {1, 2, 70, 200, 128}},
          .baseline = "PyTorch"};
}

Reference reference_for_attention_varlen() {
  return {.new_workload = new_attention_workload,
          .small = {bf16, {3, 1, 300, 64}},
          .baseline = "cuDNN"};
}

// The caches have 34, 268, 134, 67 and 4 MB.
Reference reference_for_attention_decode() {
  return {.new_workload = new_decode_workload,
          .small = {bf16, {1, 6, 2, 3, 600, 128}},
          .suite = {{bf16, {1, 32, 8, 1, 8192, 128}},
                    {bf16, {16, 32, 8, 1, 4096, 128}},
                    {bf16, {4, 64, 8, 4, 8192, 128}},
                    {f16, {8, 32, 4, 1, 8192, 64}},
                    {bf16, {1, 32, 8, 1, 1024, 128}}},
          .baseline = "device copy"};
}

Reference reference_for_attention_paged() {
  return {.new_workload = new_decode_workload,
          .small = {bf16, {2, 6, 2, 1, 600, 64, 16}},
          .suite = {{bf16, {16, 32, 8, 1, 4096, 128, 16}},
                    {bf16, {1, 32, 8, 1, 8192, 128, 16}},
                    {bf16, {64, 32, 8, 1, 1024, 128, 64}}},
          .baseline = "device copy"};
}

}  // namespace warpsmith::bench
