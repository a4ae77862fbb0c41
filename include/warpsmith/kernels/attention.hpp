// out = softmax(scale * q * k^T) * v for each batch and head, in bf16 or f16, on sm_90a.
//
// q and out are [batch, heads, queries, head_size], and k and v are [batch, kv_heads, keys,
// head_size]. Head h uses the keys and values of head h / (heads / kv_heads). If it is causal,
// query i sees keys 0 to i, whatever the two lengths. Scores and sums are f32; the softmax's
// weights are rounded to the tensors' type before they multiply v.
//
// The head size is 64 or 128. TMA moves the data, so the last dimension is packed, the other
// strides are multiples of 8 in any order, and addresses are aligned to 16 bytes. With an empty q
// nothing happens. Queries with no keys are refused, as their softmax is undefined.
#pragma once

#include <cstdint>
#include <optional>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::kernels {

struct AttentionProblem {
  std::int64_t batch = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;  ///< It must divide `heads`.
  std::int64_t queries = 0;
  std::int64_t keys = 0;
  std::int64_t head_size = 0;
  Type dtype = bf16;
  bool causal = false;
};

struct AttentionOptions {
  bool causal = false;
  /// Positive and finite. By default 1 / sqrt(head_size).
  std::optional<float> scale = {};
};

/// The kernel takes the tensors q, k, v and out, and the scalar scale, and traps unless that is
/// positive and finite. Throws, with the reason, for a problem it cannot serve.
Plan plan_attention(const DeviceInfo& device, const AttentionProblem& problem);

/// Plans, loads and launches.
void attention(const Stream& stream, const Tensor& q, const Tensor& k, const Tensor& v,
               const Tensor& out, const AttentionOptions& options = {});

}  // namespace warpsmith::kernels
