// Attention's host side.
#include "warpsmith/kernels/attention.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "attention/arguments.hpp"
#include "attention/kernel.hpp"
#include "attention/signature.hpp"
#include "common/candidates.hpp"
#include "common/common.hpp"
#include "warpsmith/runtime/arguments.hpp"

namespace warpsmith::kernels {
namespace {

using namespace attention_sm90;

// A causal tile must be square, so that the diagonal crosses as few of its chunks as possible.
// Packed sequences have the same tile, because the host does not know their lengths.
bool has_one_tile(const AttentionProblem& problem) {
  return problem.causal || problem.has_offsets;
}

// At head size 64 the softmax takes longer than the matrix products, so a third warpgroup helps,
// unless its taller tiles increase the padded query count by more than an eighth.
AttentionConfig default_config(const AttentionProblem& problem) {
  const auto padded_queries = [&](int tile_queries) {
    return ceil_div(problem.queries, tile_queries) * tile_queries;
  };
  const bool has_room = problem.head_size == 64 && !has_one_tile(problem);
  const bool is_tall = has_room && 8 * padded_queries(192) <= 9 * padded_queries(128);
  return {.tile_queries = is_tall ? 192 : 128};
}

// Tiles are bounded by registers: the scores, weights and output of 128x176 at head size 128 take
// 196 of a thread's 232, and those of 192x128 at head size 64 take 128 of 160.
std::vector<AttentionConfig> tiles_for(const AttentionProblem& problem) {
  if (has_one_tile(problem)) {
    return {{128, 128}};
  }
  if (problem.head_size == 128) {
    return {{128, 176}, {128, 128}};
  }
  return {{192, 128}, {128, 192}, {128, 128}};
}

// With these options a query may see no key, so it is no mistake if none does.
bool may_lack_keys(const AttentionProblem& problem) {
  return problem.bottom_right || problem.has_offsets;
}

// Each option that the problem has, after a separator.
std::string options_of(const AttentionProblem& problem, char separator) {
  std::string words;
  for (const auto& [word, is_set] :
       {std::pair("causal", problem.causal), std::pair("bottom_right", problem.bottom_right),
        std::pair("offsets", problem.has_offsets), std::pair("lse", problem.has_lse)}) {
    if (is_set) {
      words += separator;
      words += word;
    }
  }
  return words;
}

TuningKey key_of(const AttentionProblem& problem) {
  return {"attention",
          fmt::format("{}x{}x{}x{}x{}x{} {}{}", problem.batch, problem.heads, problem.kv_heads,
                      problem.queries, problem.keys, problem.head_size, to_string(problem.dtype),
                      options_of(problem, ' '))};
}

std::string suffix_of(const AttentionConfig& config) {
  return (config.multicast == 1 ? "" : fmt::format(".multicast{}", config.multicast)) +
         (config.dependent_launch ? "" : ".serial");
}

void require_sizes(const AttentionProblem& problem) {
  require_heads("attention", problem.dtype, problem.heads, problem.kv_heads, problem.head_size);
  require_size("attention", "the batch size", problem.batch);
  require_size("attention", "the query count", problem.queries);
  require_size("attention", "the key count", problem.keys);
  if (problem.has_offsets && problem.batch != 1) {
    refuse("attention",
           fmt::format("the batch size must be 1, but is {}: {}", problem.batch, packed_rule));
  }
  const bool has_queries = problem.batch > 0 && problem.heads > 0 && problem.queries > 0;
  if (problem.keys == 0 && has_queries && !may_lack_keys(problem)) {
    refuse("attention", fmt::format("the key count must not be 0: {}", no_keys_rule));
  }
}

void require_served(const DeviceInfo& device, const AttentionProblem& problem) {
  if (device.target != "sm_90a") {
    refuse("attention",
           fmt::format("it uses wgmma, which needs sm_90a, but the target is {}", device.target));
  }
  if (problem.bottom_right && !problem.causal) {
    refuse("attention", "'bottom_right' aligns the causal mask, so it needs 'causal' too");
  }
  require_sizes(problem);
}

Plan plan_of(const AttentionProblem& problem, const AttentionConfig& config) {
  const Mask causal_mask = problem.bottom_right ? Mask::bottom_right : Mask::top_left;
  const Variant variant = {.dtype = problem.dtype,
                           .head_size = static_cast<int>(problem.head_size),
                           .mask = problem.causal ? causal_mask : Mask::none,
                           .is_packed = problem.has_offsets,
                           .has_lse = problem.has_lse,
                           .config = config};
  const bool lacks_keys = problem.keys == 0 && may_lack_keys(problem);
  return {fmt::format("attention.{}.{}x{}x{}{}{}", to_string(problem.dtype), config.tile_queries,
                      config.tile_keys, problem.head_size, options_of(problem, '.'),
                      suffix_of(config) + (lacks_keys ? ".no_keys" : "")),
          [variant, body = lacks_keys ? build_without_keys : build] {
            return ptx::build_program("attention", "sm_90a",
                                      [&](ptx::Builder& k) { body(k, variant); });
          }};
}

AttentionProblem problem_of(const Tensor& q, const Tensor& k, bool has_offsets) {
  if (has_offsets && q.shape.size() != 4) {
    refuse("attention", fmt::format("'q' has rank {}, but {}", q.shape.size(), packed_rule));
  }
  require_rank_4("attention", "q", q);
  require_rank_4("attention", "k", k);
  return {.batch = q.shape[0],
          .heads = q.shape[1],
          .kv_heads = k.shape[1],
          .queries = q.shape[2],
          .keys = k.shape[2],
          .head_size = q.shape[3],
          .dtype = q.dtype,
          .has_offsets = has_offsets};
}

AttentionProblem problem_of(const KernelCall& call) {
  require_option_order("attention", call, {"offsets", "lse"});
  AttentionProblem problem = problem_of(call.tensors[0], call.tensors[1], call.has("offsets"));
  problem.causal = call.has("causal");
  problem.bottom_right = call.has("bottom_right");
  problem.has_lse = call.has("lse");
  return problem;
}

Plan plan_call(const DeviceInfo& device, const KernelCall& call) {
  Plan plan = plan_attention(device, problem_of(call));
  require_finite("attention", call.scalars[0]);
  return plan;
}

Choices choices_of_call(const DeviceInfo& device, const KernelCall& call) {
  Choices choices = attention_choices(device, problem_of(call));
  require_finite("attention", call.scalars[0]);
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

// The queries are the last tokens of their sequence, as in a later piece of a long prompt.
KernelPreset bottom_right_preset() {
  return {.name = "attention_extend",
          .summary = "causal attention whose queries are the last tokens, with the log-sum-exp",
          .sizes = {"batch", "heads", "queries", "keys", "head_size"},
          .large = {bf16, {4, 16, 2048, 6000, 128}},
          .options = "causal+bottom_right+lse",
          .other_sizes = {{"kv_heads", symbol("heads")}}};
}

KernelPreset packed_preset() {
  const Expr tokens = symbol("tokens");
  return {.name = "attention_varlen",
          .summary = "causal attention over packed sequences of different lengths",
          .sizes = {"sequences", "heads", "tokens", "head_size"},
          .large = {bf16, {8, 16, 16384, 128}},
          .options = "causal+bottom_right+offsets",
          .other_sizes = {{"batch", 1},
                          {"kv_heads", symbol("heads")},
                          {"queries", tokens},
                          {"keys", tokens},
                          {"offset_count", symbol("sequences") + 1}}};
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
    if (!has_one_tile(problem) && problem.queries > tile.tile_queries) {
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
  AttentionProblem problem = problem_of(q, k, options.offsets.has_value());
  problem.causal = options.causal;
  problem.bottom_right = options.bottom_right;
  problem.has_lse = options.lse.has_value();
  const Device& device = stream.device();
  const std::vector<AttentionConfig> candidates = attention_candidates(device.info(), problem);
  AttentionConfig config = options.tuning == nullptr ? candidates.front()
                                                     : tuned_config(*options.tuning, device.info(),
                                                                    key_of(problem), candidates);
  config.dependent_launch = config.dependent_launch && options.dependent_launch;
  KernelArguments arguments;
  for (const Tensor* tensor : {&q, &k, &v, &out}) {
    arguments.add(*tensor);
  }
  if (options.offsets) {
    arguments.add(options.offsets->queries);
    arguments.add(options.offsets->keys);
  }
  if (options.lse) {
    arguments.add(*options.lse);
  }
  arguments.add(options.scale ? Number(*options.scale) : usual_scale(arguments.tensors()));
  require_finite("attention", arguments.scalars()[0]);
  device.load(plan_of(problem, config)).launch(stream, arguments.tensors(), arguments.scalars());
}

KernelDescription describe_attention() {
  const Expr batch = symbol("batch");
  const Expr head_size = symbol("head_size");
  const std::vector of_queries = {batch, symbol("heads"), symbol("queries"), head_size};
  const std::vector of_keys = {batch, symbol("kv_heads"), symbol("keys"), head_size};
  const OptionDescription offsets = {
      "offsets",
      {{"query_offsets", Direction::input, {symbol("offset_count")}, s32},
       {"key_offsets", Direction::input, {symbol("offset_count")}, s32}}};
  return {
      .name = "attention",
      .summary =
          "softmax(scale * q @ k.mT) @ v, each [batch, heads, length, 64 or 128].\n\n"
          "k and v may have fewer heads than q. If it is causal, query i sees keys 0 to i,\n"
          "or with bottom_right, 0 to i + keys - queries. With offsets, the batch size is 1, and\n"
          "sequence s has the rows from offsets[s] up to offsets[s + 1]. lse is the natural\n"
          "log-sum-exp of each query's scaled scores.",
      .tensors = {{"q", Direction::input, of_queries},
                  {"k", Direction::input, of_keys},
                  {"v", Direction::input, of_keys},
                  {"out", Direction::output, of_queries}},
      .scalars = {{"scale", f32, usual_scale}},
      .options = {{"causal"}, {"bottom_right"}, offsets, lse_option()},
      .plan = plan_call,
      .choices = choices_of_call,
      .presets = {
          self_attention("attention",
                         "softmax(Q * K^T / sqrt(head size)) * V in bf16 or f16, for sm_90a", ""),
          self_attention("attention_causal", "attention in which no query sees a later key",
                         "causal"),
          bottom_right_preset(), packed_preset()}};
}

}  // namespace warpsmith::kernels
