// Attention for the newest tokens of each sequence, over a cache of keys and values. It is for few
// queries and many keys, in bf16 or f16, on sm_80 and later.
//
// q and out are [batch, heads, queries, head_size], and k and v are [batch, kv_heads, keys,
// head_size]. The cache already holds the queries' own tokens as its last ones: in a sequence of n
// keys, query i sees the keys 0 to i + n - queries. A query that sees no key gives 0. Heads and
// scores are treated as in attention.hpp.
//
// The head size is 64 or 128. The last dimension is packed, the other strides are multiples of 8 in
// any order, and addresses are aligned to 16 bytes. The host reads no tensor, so a CUDA graph can
// capture a call. The result has the same bits on every run.
#pragma once

#include <cstdint>
#include <optional>

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

struct AttentionDecodeProblem {
  std::int64_t batch = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;  ///< It must divide `heads`.
  std::int64_t queries = 0;
  std::int64_t keys = 0;  ///< The most that the cache, or the page table, holds for one sequence.
  std::int64_t head_size = 0;
  Type dtype = bf16;
  std::int64_t page_size = 0;  ///< The keys in a page, or 0 if there is no page table.
  bool has_lengths = false;
  bool has_lse = false;
  bool dependent_launch = true;
};

struct AttentionDecodeOptions {
  /// Any finite number. By default 1 / sqrt(head_size).
  std::optional<float> scale = {};
  /// An s32 [batch] with the number of keys in each sequence. Nothing past them is read. By default
  /// every sequence is full.
  std::optional<Tensor> lengths = {};
  /// An s32 [batch, pages of a sequence]. k and v are then [pages, kv_heads, page_size, head_size],
  /// and key j of sequence b lies in the page page_table[b][j / page_size].
  std::optional<Tensor> page_table = {};
  /// An f32 [batch, heads, queries] that receives the natural logarithm of the sum of
  /// e^(scale * score) over each query's keys, or -inf if it sees none.
  std::optional<Tensor> lse = {};
  /// Whether the kernel may start before the previous one ends.
  bool dependent_launch = true;
};

/// The kernel takes the tensors q, k, v and out, then any lengths, page_table and lse, then the
/// plan's workspace if it has one, and the scalar scale. It traps if a length or a page in use lies
/// outside the cache, or if scale is not finite. Throws, with the reason, for an unsupported
/// problem.
Plan plan_attention_decode(const DeviceInfo& device, const AttentionDecodeProblem& problem);

/// Plans, loads and launches. `workspace` is a u8 vector of at least the plan's `workspace_bytes`,
/// which never falls as `keys` grows. Its contents do not matter.
void attention_decode(const Stream& stream, const Tensor& q, const Tensor& k, const Tensor& v,
                      const Tensor& out, const Tensor& workspace,
                      const AttentionDecodeOptions& options = {});

KernelDescription describe_attention_decode();

}  // namespace warpsmith::kernels
