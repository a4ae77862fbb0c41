#pragma once

#include "bench/workloads/attention_reference.hpp"
#include "warpsmith/kernels/attention_decode.hpp"

namespace warpsmith::bench {

/// The inputs of one problem of `attention_decode`.
struct DecodeCase {
  /// With random inputs. By default every sequence has all of the problem's keys.
  explicit DecodeCase(const kernels::AttentionDecodeProblem& problem,
                      const std::vector<std::int32_t>& lengths = {},
                      std::optional<float> scale = {});

  /// q, k, v, and any lengths and page table. The pages lie in a random order. Every unused key and
  /// value is NaN, and every unused entry of the table is far outside the cache.
  std::vector<Tensor> upload(const Device& device) const;

  /// Runs `kernels::attention_decode`, on the tensors from `upload` or on others like them.
  AttentionResults run(const Stream& stream, const std::vector<Tensor>& inputs) const;
  /// Runs it, and throws unless the results match the reference.
  AttentionResults verify(const Stream& stream) const;

  kernels::AttentionDecodeProblem problem;
  /// The same sequences as plain causal attention, which gives the reference.
  AttentionCase plain;
};

}  // namespace warpsmith::bench
