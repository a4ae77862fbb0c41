// out = softmax(scale * q * k^T) * v for each batch and head, in bf16 or f16, on sm_90a.
//
// q and out are [batch, heads, queries, head_size], and k and v are [batch, kv_heads, keys,
// head_size]. Head h uses the keys and values of head h / (heads / kv_heads). Scores and sums are
// f32; the softmax's weights are rounded to the tensors' type before they multiply v.
//
// A score of -inf has the weight 0. As in PyTorch, a query whose scores are all -inf gives 0, and
// one with a score of NaN or +inf gives NaN. A query that sees no key gives 0.
//
// The head size is 64 or 128. TMA moves the data, so the last dimension is packed, the other
// strides are multiples of 8 in any order, and addresses are aligned to 16 bytes. With an empty q
// nothing happens. An empty k is refused, unless the call has `bottom_right` or `offsets`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/kernels/tuning.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

struct AttentionProblem {
  std::int64_t batch = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;  ///< It must divide `heads`.
  std::int64_t queries = 0;
  std::int64_t keys = 0;
  std::int64_t head_size = 0;
  Type dtype = bf16;
  // These stand for the fields of `AttentionOptions`.
  bool causal = false;
  bool bottom_right = false;
  bool has_offsets = false;
  bool has_lse = false;
};

/// How the kernel divides the work.
struct AttentionConfig {
  int tile_queries = 128;
  int tile_keys = 128;  ///< How many keys a tile of queries processes at a time.
  int multicast = 1;    ///< Blocks that share their loads of k and v.
  bool dependent_launch = true;

  friend bool operator==(const AttentionConfig&, const AttentionConfig&) = default;
};

/// "128x176", then ".multicast2" and, without dependent launch, ".serial".
std::string to_string(const AttentionConfig& config);

/// Divides the rows of a batch of size 1 into sequences. Each is an s32 [sequences + 1] on the
/// device: sequence s has the rows from entry s up to entry s + 1, and may be empty. A query
/// outside all sequences sees no key. The kernel traps unless the entries ascend within their
/// tensors.
struct SequenceOffsets {
  Tensor queries;
  Tensor keys;
};

struct AttentionOptions {
  /// Whether query i sees only the keys 0 to i.
  bool causal = false;
  /// Any finite number. By default 1 / sqrt(head_size).
  std::optional<float> scale = {};
  /// Whether the kernel may start before the previous one ends. Tuning never overrides `false`.
  bool dependent_launch = true;
  const Tuning* tuning = nullptr;
  /// Moves the causal mask, so that query i sees the keys 0 to i + keys - queries.
  bool bottom_right = false;
  std::optional<SequenceOffsets> offsets = {};
  /// An f32 [batch, heads, queries] that receives the natural logarithm of the sum of
  /// e^(scale * score) over each query's keys, or -inf if it sees none.
  std::optional<Tensor> lse = {};
};

/// All configurations that support the problem, the default first.
std::vector<AttentionConfig> attention_candidates(const DeviceInfo& device,
                                                  const AttentionProblem& problem);

/// The candidates and their plans, for a tuner.
Choices attention_choices(const DeviceInfo& device, const AttentionProblem& problem);

/// The kernel takes the tensors q, k, v and out, then any query_offsets, key_offsets and lse, and
/// the scalar scale. It traps if scale is not finite. `config` must be a candidate, and is by
/// default the first. Throws, with the reason, for an unsupported problem.
Plan plan_attention(const DeviceInfo& device, const AttentionProblem& problem,
                    const std::optional<AttentionConfig>& config = {});

/// Plans, loads and launches.
void attention(const Stream& stream, const Tensor& q, const Tensor& k, const Tensor& v,
               const Tensor& out, const AttentionOptions& options = {});

KernelDescription describe_attention();

}  // namespace warpsmith::kernels
