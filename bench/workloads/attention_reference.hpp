#pragma once

#include <map>
#include <optional>
#include <vector>

#include "bench/workloads/host_data.hpp"
#include "warpsmith/kernels/attention.hpp"

namespace warpsmith::bench {

struct AttentionResults {
  HostArray out;
  std::optional<HostArray> lse = {};
};

/// The outputs of one launch. They start as NaN, and have guard bytes on both sides.
class AttentionOutputs {
 public:
  AttentionOutputs(const Device& device, const kernels::AttentionProblem& problem);

  /// The kernel's inputs with these outputs among them, in the order that the kernel takes.
  std::vector<Tensor> among(std::vector<Tensor> inputs) const;
  /// Waits for the stream.
  AttentionResults download(const Stream& stream) const;

 private:
  Extents shape_;
  GuardedOutput out_;
  std::optional<GuardedOutput> lse_;
};

/// Packed inputs for one attention problem. Rows are numbered across all batches and heads.
struct AttentionCase {
  /// With random inputs.
  explicit AttentionCase(const kernels::AttentionProblem& problem, std::optional<float> scale = {});

  /// Runs `kernels::attention`, with the problem's options.
  AttentionResults run(const Stream& stream, const Tuning* tuning = nullptr) const;
  /// Runs it, and throws unless it writes every row, and they match the reference: all of them in a
  /// small problem, and a sample in a large one. Returns the output.
  HostArray verify(const Stream& stream) const;

  /// q, k, v and any offsets.
  std::vector<Tensor> upload(const Device& device) const;
  /// `scale`, or else the kernel's default.
  double scale_in_use() const;

  /// Some consecutive rows of k.
  struct Keys {
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  Keys keys_seen_by(std::int64_t row) const;

  kernels::AttentionProblem problem;
  std::optional<float> scale;
  HostArray q;
  HostArray k;
  HostArray v;
  /// A problem that `has_offsets` needs these.
  std::vector<std::int32_t> query_offsets;
  std::vector<std::int32_t> key_offsets;
  /// For decoding: how many of its keys each batch uses. If this is empty, they all use all.
  std::vector<std::int32_t> lengths;
};

Tensor upload_tensor(const Device& device, const HostArray& values, const Extents& shape);
Tensor upload_tensor(const Device& device, const std::vector<std::int32_t>& values);

/// The float64 result for every row of a small case, or for a sample of the rows of a large one.
class AttentionReference {
 public:
  /// `inputs` must outlive it.
  explicit AttentionReference(const AttentionCase& inputs);

  /// Throws unless the results match the sample, and every other row is written.
  void compare(const AttentionResults& results) const;

 private:
  struct Row {
    std::vector<double> values;
    std::vector<double> absolute_tolerances;
    double lse;
  };

  std::vector<double> scores(std::int64_t row, AttentionCase::Keys keys) const;
  Row evaluate(std::int64_t row) const;
  void compare_row(const AttentionResults& results, std::int64_t row, const Row& want) const;

  const AttentionCase* inputs_;
  kernels::AttentionProblem problem_;
  std::map<std::int64_t, Row> sample_;
};

}  // namespace warpsmith::bench
