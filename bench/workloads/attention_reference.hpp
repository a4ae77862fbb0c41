#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "bench/workloads/host_data.hpp"
#include "warpsmith/kernels/attention.hpp"

namespace warpsmith::bench {

/// Packed inputs for one attention problem.
struct AttentionCase {
  /// With random inputs.
  explicit AttentionCase(const kernels::AttentionProblem& problem, std::optional<float> scale = {});

  /// Runs the kernel, and throws unless it writes every row, and they match the reference: all of
  /// them in a small problem, and a sample in a large one. Returns the output.
  HostArray verify(const Stream& stream) const;

  /// Calls `launch` with an output buffer that has guard bytes on both sides, and returns the
  /// output.
  HostArray output_of(const Stream& stream, const std::function<void(void*)>& launch) const;

  /// The buffers of q, k and v.
  std::array<Buffer, 3> upload(const Device& device) const;
  /// q, k, v and out.
  std::vector<Tensor> tensors(const std::array<Buffer, 3>& inputs, void* out) const;
  /// `scale`, or else the kernel's default.
  double scale_in_use() const;
  void launch(const Stream& stream, const std::array<Buffer, 3>& inputs, void* out) const;

  kernels::AttentionProblem problem;
  std::optional<float> scale;
  HostArray q;
  HostArray k;
  HostArray v;
};

/// The float64 result for every row of a small case, or for a sample of the rows of a large one.
/// Rows are numbered across all batches and heads.
class AttentionReference {
 public:
  /// `inputs` must outlive it.
  explicit AttentionReference(const AttentionCase& inputs);

  /// Throws unless `out` matches the sample, and every other row is written.
  void compare(const HostArray& out) const;

 private:
  struct Row {
    std::vector<double> values;
    std::vector<double> absolute_tolerances;
  };

  std::int64_t start_of_key(std::int64_t row, std::size_t key) const;
  std::vector<double> softmax(std::int64_t row) const;
  Row evaluate(std::int64_t row) const;
  void compare_row(const HostArray& out, std::int64_t row, const Row& want) const;

  const AttentionCase* inputs_;
  kernels::AttentionProblem problem_;
  std::map<std::int64_t, Row> sample_;
};

}  // namespace warpsmith::bench
