// The host side of decoding.
#include "warpsmith/kernels/attention_decode.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "attention/decode/kernels.hpp"
#include "attention/decode/partial.hpp"
#include "common/common.hpp"
#include "warpsmith/runtime/arguments.hpp"

namespace warpsmith::kernels {
namespace decoding {
namespace {

constexpr const char* kernel_name = "attention_decode";

void require_served(const DeviceInfo& device, const AttentionDecodeProblem& problem) {
  const Target target(device.target, {});
  if (target.is_amd() || !is_supported(target)) {
    refuse(kernel_name, "it needs sm_80 or later, but the target is " + device.target);
  }
  require_heads(kernel_name, problem.dtype, problem.heads, problem.kv_heads, problem.head_size);
  require_size(kernel_name, "the batch size", problem.batch);
  require_size(kernel_name, "the query count", problem.queries);
  require_size(kernel_name, "the key count", problem.keys);
  require_size(kernel_name, "the page size", problem.page_size);
  const std::int64_t batch_rows = problem.heads * problem.queries;
  require_size(kernel_name, "heads * queries", batch_rows);
  require_size(kernel_name, "batch * heads * queries", problem.batch * batch_rows);
}

int count_wave_blocks(const DeviceInfo& device) {
  const TargetLimits& limits = Target(device.target, {}).limits();
  const std::uint32_t block_bytes = stages * stage_bytes + limits.reserved_shared_bytes;
  return device.multiprocessors * static_cast<int>(limits.shared_bytes / block_bytes);
}

// The fewest warps whose rows hold a group. More rows than a block's take several tiles.
int count_row_warps(std::int64_t group_rows) {
  int warps = 1;
  while (warps < block_warps && warps * warp_rows < group_rows) {
    warps *= 2;
  }
  return warps;
}

std::string name_of(const Variant& variant, const std::string& target) {
  return fmt::format("{}.{}.{}x{}x{}{}{}{}{}{}.{}", kernel_name, to_string(variant.dtype),
                     variant.tile_rows(), variant.chunk_keys(), variant.head_size,
                     variant.has_lengths ? ".lengths" : "",
                     variant.is_paged() ? fmt::format(".page{}", variant.page_size) : "",
                     variant.has_lse ? ".lse" : "",
                     variant.is_split() ? fmt::format(".split{}", variant.wave_blocks) : "",
                     variant.dependent_launch ? "" : ".serial", target);
}

Program with_merge(const Program& of_splits, const Variant& variant, const std::string& target) {
  const Program merge = tile::build("attention_decode_merge", target, merge_threads,
                                    [&](tile::Builder& k) { build_merge(k, variant); });
  const Expr splits = variant.splits(symbol("batch"), all_tiles(variant), capacity(variant));
  std::vector scratch = {split_records(variant, Direction::output, splits)};
  if (variant.has_lengths) {
    scratch.push_back(split_counts(Direction::output));
  }
  return in_sequence(kernel_name, {{of_splits}, {merge}}, scratch);
}

Program program_of(const Variant& variant, const std::string& target) {
  Program program = tile::build(kernel_name, target, block_threads,
                                [&](tile::Builder& k) { build_splits(k, variant); });
  if (variant.is_split()) {
    program = with_merge(program, variant, target);
  }
  // The caller passes the tensors in one order, whichever launch is the first to use them.
  std::ranges::sort(program.signature.tensors, {}, [](const TensorSpec& tensor) {
    static constexpr std::array order = {"q", "k", "v", "out", "lengths", "page_table", "lse"};
    return std::ranges::find(order, tensor.name);
  });
  return program;
}

AttentionDecodeProblem problem_of(const Tensor& q, const Tensor& k, const Tensor* page_table) {
  require_rank_4(kernel_name, "q", q);
  require_rank_4(kernel_name, "k", k);
  AttentionDecodeProblem problem = {.batch = q.shape[0],
                                    .heads = q.shape[1],
                                    .kv_heads = k.shape[1],
                                    .queries = q.shape[2],
                                    .keys = k.shape[2],
                                    .head_size = q.shape[3],
                                    .dtype = q.dtype};
  if (page_table != nullptr) {
    require_matrix(kernel_name, "page_table", *page_table);
    require_size(kernel_name, "the page size", k.shape[2]);
    require_size(kernel_name, "the width of 'page_table'", page_table->shape[1]);
    if (k.shape[2] == 0) {
      refuse(kernel_name, "the page size, which is dimension 2 of 'k', must not be 0");
    }
    problem.page_size = k.shape[2];
    problem.keys = page_table->shape[1] * problem.page_size;
  }
  return problem;
}

Plan plan_call(const DeviceInfo& device, const KernelCall& call) {
  require_option_order(kernel_name, call, {"lengths", "page_table", "lse"});
  const bool has_lengths = call.has("lengths");
  const Tensor* page_table = call.has("page_table") ? &call.tensors[has_lengths ? 5 : 4] : nullptr;
  AttentionDecodeProblem problem = problem_of(call.tensors[0], call.tensors[1], page_table);
  problem.has_lengths = has_lengths;
  problem.has_lse = call.has("lse");
  require_finite(kernel_name, call.scalars[0]);
  return plan_attention_decode(device, problem);
}

std::vector<KernelPreset> presets() {
  const Expr batch = symbol("batch");
  const Expr keys = symbol("keys");
  const Expr page_size = symbol("page_size");
  const Expr sequence_pages = ceil_div(keys, max(page_size, 1));
  return {{.summary = "attention of each sequence's newest tokens over its cache",
           .sizes = {"batch", "heads", "kv_heads", "queries", "keys", "head_size"},
           .large = {bf16, {1, 32, 8, 1, 8192, 128}},
           .other_sizes = {{"cache_blocks", batch}, {"block_keys", keys}}},
          {.name = "attention_paged",
           .summary = "attention_decode over a paged cache, with the lengths on the device",
           .sizes = {"batch", "heads", "kv_heads", "queries", "keys", "head_size", "page_size"},
           .large = {bf16, {16, 32, 8, 1, 4096, 128, 16}},
           .options = "lengths+page_table",
           .other_sizes = {{"cache_blocks", batch * sequence_pages},
                           {"block_keys", page_size},
                           {"sequence_pages", sequence_pages}}}};
}

}  // namespace
}  // namespace decoding

Plan plan_attention_decode(const DeviceInfo& device, const AttentionDecodeProblem& problem) {
  using namespace decoding;
  require_served(device, problem);
  const std::int64_t group_rows = problem.heads / problem.kv_heads * problem.queries;
  Variant variant = {.dtype = problem.dtype,
                     .head_size = static_cast<int>(problem.head_size),
                     .row_warps = count_row_warps(group_rows),
                     .page_size = static_cast<int>(problem.page_size),
                     .has_lengths = problem.has_lengths,
                     .has_lse = problem.has_lse,
                     .dependent_launch = problem.dependent_launch,
                     .wave_blocks = count_wave_blocks(device)};
  const std::int64_t tiles = variant.tiles(problem.batch * problem.kv_heads, group_rows);
  const std::int64_t splits = variant.splits(problem.batch, tiles, problem.keys);
  std::int64_t words = 0;
  if (splits == 1 || tiles == 0) {
    variant.wave_blocks = 0;
  } else {
    words = problem.batch * problem.heads * problem.queries * splits * record_floats(variant) +
            (problem.has_lengths ? problem.batch : 0);
  }
  return {name_of(variant, device.target),
          [variant, target = device.target] { return program_of(variant, target); },
          static_cast<std::size_t>(words) * size_of(f32)};
}

void attention_decode(const Stream& stream, const Tensor& q, const Tensor& k, const Tensor& v,
                      const Tensor& out, const Tensor& workspace,
                      const AttentionDecodeOptions& options) {
  using namespace decoding;
  AttentionDecodeProblem problem =
      problem_of(q, k, options.page_table ? &*options.page_table : nullptr);
  problem.has_lengths = options.lengths.has_value();
  problem.has_lse = options.lse.has_value();
  problem.dependent_launch = options.dependent_launch;
  const Plan plan = plan_attention_decode(stream.device().info(), problem);
  KernelArguments arguments;
  for (const Tensor* tensor : {&q, &k, &v, &out}) {
    arguments.add(*tensor);
  }
  for (const auto* tensor : {&options.lengths, &options.page_table, &options.lse}) {
    if (tensor->has_value()) {
      arguments.add(**tensor);
    }
  }
  if (plan.workspace_bytes > 0) {
    arguments.add(workspace);
  }
  arguments.add(options.scale ? Number(*options.scale) : usual_scale(arguments.tensors()));
  require_finite(kernel_name, arguments.scalars()[0]);
  stream.device().load(plan).launch(stream, arguments.tensors(), arguments.scalars());
}

KernelDescription describe_attention_decode() {
  using namespace decoding;
  const Expr batch = symbol("batch");
  const Expr head_size = symbol("head_size");
  const std::vector of_queries = {batch, symbol("heads"), symbol("queries"), head_size};
  // A block of the cache is a page, or else a whole sequence.
  const std::vector of_cache = {symbol("cache_blocks"), symbol("kv_heads"), symbol("block_keys"),
                                head_size};
  const TensorDescription lengths = {"lengths", Direction::input, {batch}, s32};
  const TensorDescription page_table = {
      "page_table", Direction::input, {batch, symbol("sequence_pages")}, s32};
  return {.name = kernel_name,
          .summary =
              "Causal attention of each sequence's last few tokens over its cache k and v.\n\n"
              "Each tensor is [batch, heads, length, 64 or 128], and k and v may have fewer heads\n"
              "than q. lengths has the number of keys in each sequence. With page_table, k and v\n"
              "are [pages, heads, page size, 64 or 128]. lse is the natural log-sum-exp of each\n"
              "query's scaled scores.",
          .tensors = {{"q", Direction::input, of_queries},
                      {"k", Direction::input, of_cache},
                      {"v", Direction::input, of_cache},
                      {"out", Direction::output, of_queries}},
          .scalars = {{"scale", f32, usual_scale}},
          .options = {{"lengths", {lengths}}, {"page_table", {page_table}}, lse_option()},
          .takes_workspace = true,
          .plan = plan_call,
          .presets = presets()};
}

}  // namespace warpsmith::kernels
