#include "attention/signature.hpp"

#include <span>

#include <fmt/core.h>

#include "attention/sequences.hpp"
#include "common/common.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

constexpr int stride_multiple = row_alignment / element_bytes;

TensorSpec heads_of(const std::string& name, Direction direction, const Variant& variant,
                    const Expr& heads, const Expr& length) {
  return rows_of_heads(name, direction, variant.dtype,
                       {symbol("batch"), heads, length, variant.head_size});
}

void require_addressable(const TensorSpec& tensor, std::vector<Requirement>& requirements) {
  for (const Expr& stride : std::span(tensor.strides).first(3)) {
    requirements.push_back({stride % stride_multiple == 0, "TMA moves rows in units of 16 bytes"});
    requirements.push_back({stride >= 0, "TMA takes no negative stride"});
  }
}

// For every pair of dimensions, the stride of one must span the whole extent of the other.
void require_no_overlap(const TensorSpec& tensor, const Expr& is_empty,
                        std::vector<Requirement>& requirements) {
  const std::vector<Expr>& sizes = tensor.shape;
  const std::vector<Expr>& strides = tensor.strides;
  for (std::size_t a = 0; a < sizes.size(); ++a) {
    for (std::size_t b = a + 1; b < sizes.size(); ++b) {
      const Expr nests = strides[a] >= sizes[b] * strides[b] || strides[b] >= sizes[a] * strides[a];
      const Expr is_apart = nests && min(strides[a], strides[b]) > 0;
      requirements.push_back({is_apart || min(sizes[a], sizes[b]) == 1 || is_empty,
                              fmt::format("the rows of {} must not overlap", tensor.name)});
    }
  }
}

Expr tiles_in_head(const Variant& variant) {
  const Expr queries = symbol("queries");
  if (!variant.is_packed) {
    return ceil_div(queries, variant.cluster_queries());
  }
  return select(queries > 0, PackedSequences::slots(variant, queries, symbol("offset_count")), 0);
}

void add_offsets(Signature& signature) {
  const Expr count = symbol("offset_count");
  signature.tensors.push_back({"query_offsets", Direction::input, s32, {count}});
  signature.tensors.push_back({"key_offsets", Direction::input, s32, {count}});
  signature.requirements.push_back({symbol("batch") == 1, packed_rule});
  signature.requirements.push_back(
      {count > 0, "there is one offset more than there are sequences"});
}

}  // namespace

Signature arguments_of(const Variant& variant) {
  const Expr heads = symbol("heads");
  const Expr kv_heads = symbol("kv_heads");
  const Expr queries = symbol("queries");
  const Expr keys = symbol("keys");
  Signature signature = {
      .tensors = {heads_of("q", Direction::input, variant, heads, queries),
                  heads_of("k", Direction::input, variant, kv_heads, keys),
                  heads_of("v", Direction::input, variant, kv_heads, keys),
                  heads_of("out", Direction::output, variant, heads, queries)},
      .requirements = {{kv_heads > 0, group_rule}, {heads % kv_heads == 0, group_rule}}};
  for (const TensorSpec& tensor : signature.tensors) {
    require_addressable(tensor, signature.requirements);
  }
  require_no_overlap(signature.tensors.back(), symbol("batch") * heads * queries == 0,
                     signature.requirements);
  if (variant.is_packed) {
    add_offsets(signature);
  }
  if (variant.has_lse) {
    signature.tensors.push_back(lse_tensor());
  }
  return signature;
}

Signature signature_of(const Variant& variant) {
  const Expr keys = symbol("keys");
  const Expr tiles = symbol("batch") * symbol("heads") * tiles_in_head(variant);
  const int blocks = variant.cluster_blocks();
  // The padding after the last query or key must still have coordinates that TMA takes.
  const std::int64_t max_length = max_size - (256 * blocks - 1);
  Signature signature = arguments_of(variant);
  signature.requirements.push_back({keys > 0 || tiles == 0, no_keys_rule});
  signature.requirements.push_back(
      {max(max(symbol("queries"), keys), tiles) <= max_length, "the kernel counts in 31 bits"});
  signature.grid = {min(tiles, resident_clusters()) * blocks, 1, 1};
  signature.block = {static_cast<std::uint32_t>(variant.block_threads())};
  signature.cluster = {static_cast<std::uint32_t>(blocks)};
  signature.dependent = variant.config.dependent_launch;
  return signature;
}

}  // namespace warpsmith::kernels::attention_sm90
