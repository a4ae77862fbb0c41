// The rules that the arguments of both attention kernels follow.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels::attentions {

inline constexpr int element_bytes = 2;
inline constexpr int row_alignment = 16;

inline constexpr const char* group_rule =
    "each head of k and v serves the same number of heads of q";

void require_heads(std::string_view kernel, Type dtype, std::int64_t heads, std::int64_t kv_heads,
                   std::int64_t head_size);
void require_rank_4(std::string_view kernel, std::string_view name, const Tensor& tensor);
void require_finite(std::string_view kernel, Number scale);

/// A kernel takes the tensors of its options in one order, so the call must name them in it.
void require_option_order(std::string_view kernel, const KernelCall& call,
                          std::initializer_list<std::string_view> order);

/// 1 / sqrt(head size), for the q among these tensors.
Number usual_scale(std::span<const Tensor> tensors);

/// [batch, heads, length, head_size], with aligned rows and otherwise any strides.
TensorSpec rows_of_heads(const std::string& name, Direction direction, Type dtype,
                         std::vector<Expr> shape);

/// The output that the option "lse" adds, which has any strides.
TensorSpec lse_tensor();
OptionDescription lse_option();

}  // namespace warpsmith::kernels::attentions
