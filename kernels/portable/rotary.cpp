#include "warpsmith/kernels/rotary.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <fmt/core.h>

#include "common/common.hpp"
#include "portable/rotary_kernel.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::kernels {
namespace {

void require_rotary_tensor(std::string_view name, const Tensor& tensor, std::size_t least_rank,
                           std::size_t most_rank, std::initializer_list<Type> dtypes) {
  const std::size_t rank = tensor.shape.size();
  if (rank < least_rank || rank > most_rank) {
    refuse("rotary",
           fmt::format("'{}' must have rank {}{}, but has rank {}", name, least_rank,
                       most_rank > least_rank ? fmt::format(" or {}", most_rank) : "", rank));
  }
  if (!contains(dtypes, tensor.dtype)) {
    std::vector<std::string> names(dtypes.size());
    std::ranges::transform(dtypes, names.begin(), [](Type dtype) { return to_string(dtype); });
    refuse("rotary",
           fmt::format("'{}' must be {}, but is {}", name, one_of(names), to_string(tensor.dtype)));
  }
}

// The most elements, up to `run`, whose multiples the tensor's rows start and end at.
int run_within(const Tensor& tensor, int run) {
  const auto address = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(tensor.data));
  const std::size_t last = tensor.shape.size() - 1;
  std::int64_t common = std::gcd(address / std::max(size_of(tensor.dtype), 1), run);
  common = std::gcd(common, tensor.shape[last]);
  for (std::size_t d = 0; d < last; ++d) {
    common = std::gcd(common, stride_matters(tensor, d) ? tensor.stride(d) : 0);
  }
  return static_cast<int>(common);
}

RotaryVariant rotary_variant(const KernelCall& call) {
  const Tensor& x = call.tensors[0];
  const Tensor& cos = call.tensors[1];
  const Tensor* positions = call.has("positions") ? &call.tensors[4] : nullptr;
  require_rotary_tensor("x", x, 3, 4, {f32, f16, bf16});
  const bool has_batch = x.shape.size() == 4;
  require_rotary_tensor("cos", cos, 2, has_batch && positions == nullptr ? 3 : 2, {f32, f16, bf16});
  if (positions != nullptr) {
    require_rotary_tensor("positions", *positions, 1, has_batch ? 2 : 1, {s32, s64});
  }
  const std::int64_t size = x.shape[x.shape.size() - 1];
  const std::int64_t pairs = cos.shape[cos.shape.size() - 1];
  if (pairs > size / 2) {
    refuse("rotary", fmt::format("'cos' has {} columns, but a head of {} has only {} pairs; if its "
                                 "halves are equal, pass the first half of cos and of sin",
                                 pairs, size, size / 2));
  }
  const Tensor& per_token = positions != nullptr ? *positions : cos;
  TokenBatch angle_batch = TokenBatch::none;
  if (per_token.shape.size() == (positions != nullptr ? 2U : 3U)) {
    angle_batch = per_token.shape[0] == 1 ? TokenBatch::shared : TokenBatch::own;
  }
  int run = rotary_access_bytes / size_of(x.dtype);
  for (const Tensor& tensor : call.tensors.first(4)) {
    // The signature reports a tensor of the wrong rank.
    run = tensor.shape.size() > 0 ? run_within(tensor, run) : run;
  }
  return {.dtype = x.dtype,
          .angle_type = cos.dtype,
          .position_type = positions != nullptr ? std::optional(positions->dtype) : std::nullopt,
          .has_batch = has_batch,
          .angle_batch = angle_batch,
          .is_interleaved = call.has("interleaved"),
          .is_inverse = call.has("inverse"),
          .run = run};
}

std::string name_of(const RotaryVariant& variant) {
  constexpr std::array batches = {"", ".shared_angles", ".own_angles"};
  return fmt::format(
      "rotary.{}x{}.{}{}{}{}{}{}", to_string(variant.dtype), variant.run,
      to_string(variant.angle_type), variant.has_batch ? ".batch" : "",
      batches.at(static_cast<std::size_t>(variant.angle_batch)),
      variant.position_type ? fmt::format(".{}_positions", to_string(*variant.position_type)) : "",
      variant.is_interleaved ? ".interleaved" : "", variant.is_inverse ? ".inverse" : "");
}

Plan plan_rotary(const DeviceInfo& device, const KernelCall& call) {
  const RotaryVariant variant = rotary_variant(call);
  return portable_plan(device, "rotary", name_of(variant), rotary_threads,
                       [variant](tile::Builder& k) { build_rotary(k, variant); });
}

}  // namespace

void rotary(const Stream& stream, const Tensor& x, const Tensor& cos, const Tensor& sin,
            const Tensor& y) {
  find_kernel("rotary").launch(stream, {x, cos, sin, y});
}

KernelDescription describe_rotary() {
  const std::vector heads = {symbol("tokens"), symbol("heads"), symbol("size")};
  const std::vector angles = {symbol("tokens"), symbol("pairs")};
  return {.name = "rotary",
          .summary =
              "Rotary position embedding: turns each pair of a head by its token's angle.\n\n"
              "x is [batch, tokens, heads, size] with any strides, and `out` may be x. cos and\n"
              "sin are [batch, tokens, pairs], or with `positions` [batch, tokens], tables with a\n"
              "row for each position. Any batch dimension may be missing. Pair p is the elements\n"
              "p and p + pairs, or if `interleaved`, 2p and 2p + 1. Later elements are copied.",
          .tensors = {{"x", Direction::input, heads},
                      {"cos", Direction::input, angles, f32},
                      {"sin", Direction::input, angles, f32},
                      {.name = "y", .direction = Direction::output, .shape = heads, .like = "x"}},
          .options = {{"positions", {{"positions", Direction::input, {symbol("tokens")}, s32}}},
                      {"interleaved"},
                      {"inverse"}},
          .plan = plan_rotary,
          .presets = {{.summary = "portable: rotary position embedding",
                       .sizes = {"tokens", "heads", "size"},
                       .large = {bf16, {4096, 32, 128}},
                       .other_sizes = {{"pairs", symbol("size") / 2}}}}};
}

}  // namespace warpsmith::kernels
