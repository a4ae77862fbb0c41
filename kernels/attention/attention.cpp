// Attention's host side.
#include "warpsmith/kernels/attention.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "attention/kernel.hpp"
#include "attention/signature.hpp"
#include "common/candidates.hpp"
#include "common/common.hpp"

namespace warpsmith::kernels {
namespace {

using namespace attention_sm90;

// At head size 64 the softmax takes longer than the matrix products, so a third warpgroup helps,
// unless its taller tiles increase the padded query count by more than an eighth.
AttentionConfig default_config(const AttentionProblem& problem) {
  const auto padded_queries = [&](int tile_queries) {
    return ceil_div(problem.queries, tile_queries) * tile_queries;
  };
  const bool has_room = problem.head_size == 64 && !problem.causal;
  const bool is_tall = has_room && 8 * padded_queries(192) <= 9 * padded_queries(128);
  return {.tile_queries = is_tall ? 192 : 128};
}

// A causal tile must be square, so that only one of its chunks needs a mask. The other tiles are
// bounded by registers: the scores, weights and output of 128x176 at head size 128 take 196 of a
// thread's 232, and those of 192x128 at head size 64 take 128 of 160.
std::vector<AttentionConfig> tiles_for(const AttentionProblem& problem) {
  if (problem.causal) {
    return {{128, 128}};
  }
  if (problem.head_size == 128) {
    return {{128, 176}, {128, 128}};
  }
  return {{192, 128}, {128, 192}, {128, 128}};
}

TuningKey key_of(const AttentionProblem& problem) {
  return {"attention",
          fmt::format("{}x{}x{}x{}x{}x{} {}{}", problem.batch, problem.heads, problem.kv_heads,
                      problem.queries, problem.keys, problem.head_size, to_string(problem.dtype),
                      problem.causal ? " causal" : "")};
}

std::string suffix_of(const AttentionConfig& config) {
  return (config.multicast == 1 ? "" : fmt::format(".multicast{}", config.multicast)) +
         (config.dependent_launch ? "" : ".serial");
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

void require_served(const DeviceInfo& device, const AttentionProblem& problem) {
  if (device.target != "sm_90a") {
    refuse("attention",
           fmt::format("it uses wgmma, which needs sm_90a, but the target is {}", device.target));
  }
  if (problem.dtype != bf16 && problem.dtype != f16) {
    refuse("attention",
           fmt::format("the type must be bf16 or f16, but is {}", to_string(problem.dtype)));
  }
  require_sizes(problem);
}

Plan plan_of(const AttentionProblem& problem, const AttentionConfig& config) {
  const Variant variant = {problem.dtype, static_cast<int>(problem.head_size), problem.causal,
                           config};
  return {fmt::format("attention.{}.{}x{}x{}{}{}", to_string(problem.dtype), config.tile_queries,
                      config.tile_keys, problem.head_size, problem.causal ? ".causal" : "",
                      suffix_of(config)),
          [variant] {
            return ptx::build_program("attention", "sm_90a",
                                      [&](ptx::Builder& k) { build(k, variant); });
          }};
}

AttentionProblem problem_of(const Tensor& q, const Tensor& k, bool is_causal) {
  require_rank_4("q", q);
  require_rank_4("k", k);
  return {.batch = q.shape[0],
          .heads = q.shape[1],
          .kv_heads = k.shape[1],
          .queries = q.shape[2],
          .keys = k.shape[2],
          .head_size = q.shape[3],
          .dtype = q.dtype,
          .causal = is_causal};
}

float usual_scale(const Tensor& q) {
  require_rank_4("q", q);
  return 1 / std::sqrt(static_cast<float>(q.shape[3]));
}

void require_finite(Number scale) {
  const auto* real = std::get_if<double>(&scale.value);
  if (real != nullptr && !std::isfinite(*real)) {
    refuse("attention", fmt::format("the scale must be finite, but is {}", *real));
  }
}

AttentionProblem problem_of(const KernelCall& call) {
  return problem_of(call.tensors[0], call.tensors[1], call.has("causal"));
}

Plan plan_call(const DeviceInfo& device, const KernelCall& call) {
  Plan plan = plan_attention(device, problem_of(call));
  require_finite(call.scalars[0]);
  return plan;
}

Choices choices_of_call(const DeviceInfo& device, const KernelCall& call) {
  Choices choices = attention_choices(device, problem_of(call));
  require_finite(call.scalars[0]);
  return choices;
}

KernelPreset self_attention(const char* name, const char* summary, const char* options) {
  const Expr length = symbol("length");
  return {.name = name,
          .summary = summary,
          .sizes = {"batch", "heads", "length", "head_size"},
          .large = {bf16, {4, 16, 4096, 128}},
          .options = options,
          .other_sizes = {{"kv_heads", symbol("heads")}, {"queries", length}, {"keys", length}}};
}

}  // namespace

std::string to_string(const AttentionConfig& config) {
  return fmt::format("{}x{}{}", config.tile_queries, config.tile_keys, suffix_of(config));
}

std::vector<AttentionConfig> attention_candidates(const DeviceInfo& device,
                                                  const AttentionProblem& problem) {
  require_served(device, problem);
  std::vector<AttentionConfig> configs = {default_config(problem)};
  for (const AttentionConfig& tile : tiles_for(problem)) {
    // Multicast applies only if the second block has its own queries and reads the same keys.
    if (!problem.causal && problem.queries > tile.tile_queries) {
      configs.push_back({tile.tile_queries, tile.tile_keys, 2});
    }
    if (tile != configs.front()) {
      configs.push_back(tile);
    }
  }
  return with_serial_twins(configs);
}

Choices attention_choices(const DeviceInfo& device, const AttentionProblem& problem) {
  return choices_from(key_of(problem), attention_candidates(device, problem),
                      [&](const AttentionConfig& config) { return plan_of(problem, config); });
}

Plan plan_attention(const DeviceInfo& device, const AttentionProblem& problem,
                    const std::optional<AttentionConfig>& config) {
  const std::vector<AttentionConfig> candidates = attention_candidates(device, problem);
  if (config && std::ranges::count(candidates, *config) == 0) {
    std::string names;
    for (const AttentionConfig& candidate : candidates) {
      names += (names.empty() ? "" : ", ") + to_string(candidate);
    }
    refuse("attention",
           fmt::format("the configuration {} does not serve this problem; these do: {}",
                       to_string(*config), names));
  }
  return plan_of(problem, config.value_or(candidates.front()));
}

void attention(const Stream& stream, const Tensor& q, const Tensor& k, const Tensor& v,
               const Tensor& out, const AttentionOptions& options) {
  const AttentionProblem problem = problem_of(q, k, options.causal);
  const Device& device = stream.device();
  const std::vector<AttentionConfig> candidates = attention_candidates(device.info(), problem);
  AttentionConfig config = options.tuning == nullptr ? candidates.front()
                                                     : tuned_config(*options.tuning, device.info(),
                                                                    key_of(problem), candidates);
  config.dependent_launch = config.dependent_launch && options.dependent_launch;
  const float scale = options.scale.value_or(usual_scale(q));
  require_finite(scale);
  device.load(plan_of(problem, config)).launch(stream, {q, k, v, out}, {scale});
}

KernelDescription describe_attention() {
  const Expr batch = symbol("batch");
  const Expr head_size = symbol("head_size");
  const std::vector of_queries = {batch, symbol("heads"), symbol("queries"), head_size};
  const std::vector of_keys = {batch, symbol("kv_heads"), symbol("keys"), head_size};
  const auto default_scale = [](std::span<const Tensor> tensors) {
    return Number(usual_scale(tensors[0]));
  };
  return {.name = "attention",
          .summary =
              "softmax(scale * q @ k.mT) @ v, each [batch, heads, length, 64 or 128].\n\n"
              "k and v may have fewer heads than q. If it is causal, query i sees keys 0 to i.",
          .tensors = {{"q", Direction::input, of_queries},
                      {"k", Direction::input, of_keys},
                      {"v", Direction::input, of_keys},
                      {"out", Direction::output, of_queries}},
          .scalars = {{"scale", f32, +default_scale}},
          .options = {{"causal"}},
          .plan = plan_call,
          .choices = choices_of_call,
          .presets = {self_attention(
                          "attention",
                          "softmax(Q * K^T / sqrt(head size)) * V in bf16 or f16, for sm_90a", ""),
                      self_attention("attention_causal",
                                     "attention in which no query sees a later key", "causal")}};
}

}  // namespace warpsmith::kernels
