#include "support/expr/pairs.hpp"

#include <vector>

#include <fmt/core.h>

#include "support/expr/constants.hpp"

namespace warpsmith {
namespace {

Expr taken_half(Operator which, const Expr& pair) {
  const Type type = pair.type();
  if (!is_pair(type) && !is_mistake(pair)) {
    return mistake(
        fmt::format("{} needs an f16x2 or a bf16x2, not {}", spelling(which), to_string(type)));
  }
  return operation(which, half_of(type), type, {pair});
}

}  // namespace

Expr pack(Type type, const Expr& low, const Expr& high) {
  if (!is_pair(type)) {
    return mistake(fmt::format("pack makes an f16x2 or a bf16x2, not {}", to_string(type)));
  }
  // Anything but a half is converted through f32, so one instruction can round both values.
  const auto is_half = [&](const Expr& value) {
    return value.type() == half_of(type) || value.type() == b16;
  };
  const Type from = is_half(low) || is_half(high) ? half_of(type) : f32;
  return operation(Operator::pack, type, from, {cast(from, low), cast(from, high)});
}

Expr low_half(const Expr& pair) {
  return taken_half(Operator::low_half, pair);
}

Expr high_half(const Expr& pair) {
  return taken_half(Operator::high_half, pair);
}

Expr pair_cast(Type to, const Expr& value) {
  const Type from = value.type();
  if (!is_pair(to)) {
    return mistake(fmt::format(
        "{} holds two numbers, so it cannot become one {}; take low_half or high_half, or keep "
        "its bits with cast(b32, ...)",
        to_string(from), to_string(to)));
  }
  if (is_pair(from)) {
    return pack(to, low_half(value), high_half(value));
  }
  if (!is_float(from)) {
    return mistake(
        fmt::format("a cast from {0} to {1} is ambiguous; use pack({1}, x, x) to repeat the "
                    "number, or cast it to b32 first to keep its bits",
                    to_string(from), to_string(to)));
  }
  const Expr number = from == half_of(to) ? value : cast(f32, value);
  return pack(to, number, number);
}

Expr by_halves(const Operation& packed) {
  const Type half = half_of(packed.operand_type);
  const auto applied_to = [&](Expr (*take)(const Expr&)) {
    std::vector<Expr> halves = packed.operands;
    for (Expr& operand : halves) {
      operand = take(operand);
    }
    return operation(packed.op, half, half, halves);
  };
  return pack(packed.operand_type, applied_to(low_half), applied_to(high_half));
}

std::optional<Expr> fold_pair(const Operation& constant, Type result) {
  const std::vector<Expr>& operands = constant.operands;
  if (constant.op == Operator::pack) {
    const std::optional<std::uint64_t> low = bits_of(cast(half_of(result), operands[0]).node());
    const std::optional<std::uint64_t> high = bits_of(cast(half_of(result), operands[1]).node());
    return low && high ? std::optional(constant_of(result, *high << 16U | *low)) : std::nullopt;
  }
  if (!is_pair(result)) {
    const unsigned shift = constant.op == Operator::high_half ? 16 : 0;
    return cast(result, constant_of(b16, bits_of(operands[0].node()).value() >> shift));
  }
  const Expr value = by_halves(constant);
  return bits_of(value.node()) ? std::optional(value) : std::nullopt;
}

}  // namespace warpsmith
