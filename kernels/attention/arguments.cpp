#include "attention/arguments.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "common/common.hpp"

namespace warpsmith::kernels::attentions {

void require_heads(std::string_view kernel, Type dtype, std::int64_t heads, std::int64_t kv_heads,
                   std::int64_t head_size) {
  if (dtype != bf16 && dtype != f16) {
    refuse(kernel, fmt::format("the type must be bf16 or f16, but is {}", to_string(dtype)));
  }
  if (head_size != 64 && head_size != 128) {
    refuse(kernel, fmt::format("the head size must be 64 or 128, but is {}", head_size));
  }
  require_size(kernel, "the head count", heads);
  if (kv_heads < 1 || heads % kv_heads != 0) {
    refuse(kernel, fmt::format("kv_heads must divide the {} heads, but is {}: {}", heads, kv_heads,
                               group_rule));
  }
}

void require_rank_4(std::string_view kernel, std::string_view name, const Tensor& tensor) {
  if (tensor.shape.size() != 4) {
    refuse(kernel, fmt::format("'{}' must be [batch, heads, length, head_size], but has rank {}",
                               name, tensor.shape.size()));
  }
}

void require_finite(std::string_view kernel, Number scale) {
  const auto* real = std::get_if<double>(&scale.value);
  if (real != nullptr && !std::isfinite(*real)) {
    refuse(kernel, fmt::format("the scale must be finite, but is {}", *real));
  }
}

void require_option_order(std::string_view kernel, const KernelCall& call,
                          std::initializer_list<std::string_view> order) {
  std::string_view previous;
  for (const std::string_view option : order) {
    if (!call.has(option)) {
      continue;
    }
    if (call.options.find(option) < call.options.find(previous)) {
      refuse(kernel, fmt::format("the option '{}' must come before '{}'", previous, option));
    }
    previous = option;
  }
}

// The plan refuses any other rank, and names the reason.
Number usual_scale(std::span<const Tensor> tensors) {
  const Extents& shape = tensors[0].shape;
  return shape.size() == 4 ? 1 / std::sqrt(static_cast<float>(shape[3])) : 1;
}

TensorSpec rows_of_heads(const std::string& name, Direction direction, Type dtype,
                         std::vector<Expr> shape) {
  return {name,
          direction,
          dtype,
          std::move(shape),
          {symbol(name + "_batch_stride"), symbol(name + "_head_stride"),
           symbol(name + "_row_stride"), 1},
          row_alignment};
}

TensorSpec lse_tensor() {
  return {"lse",
          Direction::output,
          f32,
          {symbol("batch"), symbol("heads"), symbol("queries")},
          {symbol("lse_batch_stride"), symbol("lse_head_stride"), symbol("lse_row_stride")}};
}

OptionDescription lse_option() {
  const TensorSpec lse = lse_tensor();
  return {lse.name, {{lse.name, lse.direction, lse.shape, lse.dtype}}};
}

}  // namespace warpsmith::kernels::attentions
