// Attention's host side.
#include "warpsmith/kernels/attention.hpp"

#include <array>
#include <cmath>

#include <fmt/core.h>

#include "../common.hpp"
#include "kernel.hpp"

namespace warpsmith::kernels {
namespace {

using namespace attention_sm90;

constexpr int row_alignment = 16;
constexpr int stride_multiple = row_alignment / element_bytes;

// A whole tile past the last query must still have a coordinate that TMA takes.
constexpr std::int64_t max_length = max_size - 255;

constexpr const char* group_rule = "each head of k and v serves the same number of heads of q";
constexpr const char* no_keys_rule = "a softmax over no keys is undefined";

// At head size 64 the softmax takes longer than the products, so a third warpgroup pays, unless its
// taller tiles add over an eighth in padding.
int choose_consumers(const AttentionProblem& problem) {
  const auto padded_queries = [&](int consumers) {
    const int tile_queries = consumers * warpgroup_queries;
    return ceil_div(problem.queries, tile_queries) * tile_queries;
  };
  const bool has_room = problem.head_size == 64 && !problem.causal;
  return has_room && 8 * padded_queries(3) <= 9 * padded_queries(2) ? 3 : 2;
}

TensorSpec heads_of(const std::string& name, Direction direction, const Variant& variant,
                    const Expr& heads, const Expr& length) {
  return {name,
          direction,
          variant.dtype,
          {symbol("batch"), heads, length, variant.head_size},
          {symbol(name + "_batch_stride"), symbol(name + "_head_stride"),
           symbol(name + "_row_stride"), 1},
          row_alignment};
}

void require_addressable(const TensorSpec& tensor, std::vector<Requirement>& requirements) {
  for (const Expr& stride : std::span(tensor.strides).first(3)) {
    requirements.push_back({stride % stride_multiple == 0, "TMA moves rows in units of 16 bytes"});
    requirements.push_back({stride >= 0, "TMA takes no negative stride"});
  }
}

// Of any two dimensions, one must step over the whole of the other.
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

Signature signature(const Variant& variant, std::uint32_t shared_bytes) {
  const Expr batch = symbol("batch");
  const Expr heads = symbol("heads");
  const Expr kv_heads = symbol("kv_heads");
  const Expr queries = symbol("queries");
  const Expr keys = symbol("keys");
  const Expr tiles = batch * heads * ceil_div(queries, variant.tile_queries());
  const auto map = [](const char* tensor, int rows) {
    return pass::Map{tensor, {1, 1, static_cast<std::uint32_t>(rows), panel_columns}, swizzle};
  };
  Signature signature = {
      .tensors = {heads_of("q", Direction::input, variant, heads, queries),
                  heads_of("k", Direction::input, variant, kv_heads, keys),
                  heads_of("v", Direction::input, variant, kv_heads, keys),
                  heads_of("out", Direction::output, variant, heads, queries)},
      .scalars = {{"scale", f32}},
      .requirements = {{kv_heads > 0, group_rule},
                       {heads % kv_heads == 0, group_rule},
                       {keys > 0 || tiles == 0, no_keys_rule},
                       {max(max(queries, keys), tiles) <= max_length,
                        "the kernel counts in 31 bits"}},
      .parameters = {map("q", variant.tile_queries()), map("k", chunk_keys), map("v", chunk_keys),
                     map("out", warp_queries), pass::Value{u32, batch}, pass::Value{u32, heads},
                     pass::Value{u32, heads / kv_heads}, pass::Value{u32, queries},
                     pass::Value{u32, keys}, pass::Scalar{"scale"}},
      .grid = {min(tiles, resident_clusters()), 1, 1},
      .block = {static_cast<std::uint32_t>(variant.block_threads())},
      .shared_bytes = shared_bytes,
      .dependent = true};
  for (const TensorSpec& tensor : signature.tensors) {
    require_addressable(tensor, signature.requirements);
  }
  require_no_overlap(signature.tensors.back(), tiles == 0, signature.requirements);
  return signature;
}

Program build_program(const Variant& variant) {
  ptx::ModuleBuilder module = new_module("sm_90a");
  const ptx::BuiltKernel kernel =
      module.kernel("attention", [&](ptx::Builder& k) { build(k, variant); });
  return {ptx::emit(module.ir()), "attention", signature(variant, kernel.dynamic_shared_bytes)};
}

void require_sizes(const AttentionProblem& problem) {
  if (problem.head_size != 64 && problem.head_size != 128) {
    refuse("attention",
           fmt::format("the head size must be 64 or 128, but is {}", problem.head_size));
  }
  require_size("attention", "the batch size", problem.batch);
  require_size("attention", "the head count", problem.heads);
  require_size("attention", "the query count", problem.queries);
  require_size("attention", "the key count", problem.keys);
  if (problem.kv_heads < 1 || problem.heads % problem.kv_heads != 0) {
    refuse("attention", fmt::format("kv_heads must divide the {} heads, but is {}: {}",
                                    problem.heads, problem.kv_heads, group_rule));
  }
  if (problem.keys == 0 && problem.batch > 0 && problem.heads > 0 && problem.queries > 0) {
    refuse("attention", fmt::format("the key count must not be 0: {}", no_keys_rule));
  }
}

void require_rank_4(std::string_view name, const Tensor& tensor) {
  if (tensor.shape.size() != 4) {
    refuse("attention",
           fmt::format("'{}' must be [batch, heads, length, head_size], but has rank {}", name,
                       tensor.shape.size()));
  }
}

}  // namespace

Plan plan_attention(const DeviceInfo& device, const AttentionProblem& problem) {
  if (device.target != "sm_90a") {
    refuse("attention",
           fmt::format("it uses wgmma, which needs sm_90a, but the target is {}", device.target));
  }
  if (problem.dtype != bf16 && problem.dtype != f16) {
    refuse("attention",
           fmt::format("the type must be bf16 or f16, but is {}", to_string(problem.dtype)));
  }
  require_sizes(problem);

  const Variant variant = {problem.dtype, static_cast<int>(problem.head_size), problem.causal,
                           choose_consumers(problem)};
  return {fmt::format("attention.{}.{}x{}x{}{}", to_string(variant.dtype), variant.tile_queries(),
                      chunk_keys, variant.head_size, variant.is_causal ? ".causal" : ""),
          [variant] { return build_program(variant); }};
}

void attention(const Stream& stream, const Tensor& q, const Tensor& k, const Tensor& v,
               const Tensor& out, const AttentionOptions& options) {
  require_rank_4("q", q);
  require_rank_4("k", k);
  const AttentionProblem problem = {.batch = q.shape[0],
                                    .heads = q.shape[1],
                                    .kv_heads = k.shape[1],
                                    .queries = q.shape[2],
                                    .keys = k.shape[2],
                                    .head_size = q.shape[3],
                                    .dtype = q.dtype,
                                    .causal = options.causal};
  const Device& device = stream.device();
  const Plan plan = plan_attention(device.info(), problem);
  const float scale = options.scale.value_or(1 / std::sqrt(static_cast<float>(problem.head_size)));
  if (!std::isfinite(scale) || scale <= 0) {
    refuse("attention", fmt::format("the scale must be positive and finite, but is {}", scale));
  }
  device.load(plan).launch(stream, {q, k, v, out}, {scale});
}

}  // namespace warpsmith::kernels
