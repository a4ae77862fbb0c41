#include "support/expr/widen.hpp"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "support/expr/constants.hpp"
#include "support/expr/expr_types.hpp"
#include "support/register_types.hpp"

namespace warpsmith {
namespace {

// Maps each subexpression that may wrap around to its widened form, which for an integer is a u64.
using Widened = std::unordered_map<const ExprNode*, Expr>;

bool may_overflow(const Operation& operation) {
  const Operator op = operation.op;
  const Type type = operation.operand_type;
  const bool grows = op == Operator::add || op == Operator::subtract || op == Operator::multiply ||
                     op == Operator::shift_left || op == Operator::negate;
  if (!grows || !is_integer_or_bits(type) || size_of(type) > 4) {
    return false;
  }
  const bool shifts_far = is_shift(op) && operation.operands[1].node().range.most >= 32;
  return shifts_far || !fits(exact_range(operation), type);
}

// Multiplicative hashes use a large odd factor, which is very unlikely to be a stride.
bool is_hash_factor(const Expr& value) {
  const std::uint64_t bits = bits_of(value.node()).value_or(0);
  const Range range = value.node().range;
  return bits % 2 == 1 && std::max(range.most, -range.least) > 1 << 20;
}

// Detects a pattern like `x << 24 >> 24`, with or without a cast between the shifts.
bool shifts_back(const Operation& operation) {
  const auto* inner = operation.operands[0].node().as<Operation>();
  if (inner != nullptr && inner->op == Operator::cast) {
    inner = inner->operands[0].node().as<Operation>();
  }
  return operation.op == Operator::shift_right && inner != nullptr &&
         inner->op == Operator::shift_left && may_overflow(*inner);
}

Expr extended(const Expr& value) {
  return is_integer_or_bits(value.type()) ? cast(u64, value) : value;
}

// `type` is the type in which the operator reads the operand.
Expr wide_operand(const Expr& operand, Type type, const Widened& widened) {
  const ExprNode& node = operand.node();
  if (node.wrap != Wrap::never) {
    return node.unwrapped ? *node.unwrapped : widened.at(&node);
  }
  return is_integer_or_bits(node.type) ? extended(cast(type, operand)) : operand;
}

// A mask with its top bit set, such as ~3U, is meant to clear only low bits, so it is
// sign-extended.
Expr wide_and(const Operation& narrow, const std::vector<Expr>& wide) {
  Expr kept = cast(u64, 0);
  for (const int side : {0, 1}) {
    if (narrow.operands[side].node().wrap != Wrap::never) {
      const Expr& mask = wide[1 - side];
      const bool is_low = fits(mask.node().range, s32);
      kept = kept | (wide[side] & (is_low ? mask : mask | cast(u64, cast(s32, mask))));
    }
  }
  return kept;
}

Expr wide_cast(Type to, Type from, const Expr& wide) {
  if (is_integer_or_bits(to) && is_integer_or_bits(from) && size_of(to) >= size_of(from)) {
    return wide;
  }
  const bool is_converted = is_integer_or_bits(from) && !is_bit_cast(to, from);
  const Type whole = is_signed(from) ? s64 : u64;
  return extended(cast(to, cast(is_converted ? whole : from, wide)));
}

Expr widened_operation(const Operation& narrow, Type result, const Widened& widened) {
  const Operator op = narrow.op;
  const Type type = narrow.operand_type;
  const bool is_of_integers = is_integer_or_bits(type);
  if (is_of_integers && reads_high_bits(op) &&
      (wrap_of(narrow) == Wrap::on_purpose || shifts_back(narrow))) {
    return mistake(
        fmt::format("an index is computed in 64 bits, but an operand of its '{}' seems meant to "
                    "wrap around at 32 bits; if it should wrap, compute it with let() first, and "
                    "otherwise use cast(u64, ...) on its operands",
                    spelling(op)));
  }
  const Type wide_type = is_signed(type) && reads_high_bits(op) ? s64 : u64;
  std::vector<Expr> wide;
  for (const Expr& operand : narrow.operands) {
    const bool is_amount = is_shift(op) && !wide.empty();
    const Expr value = is_amount ? operand : wide_operand(operand, type, widened);
    wide.push_back(value.type() == u64 ? cast(wide_type, value) : value);
  }
  if (op == Operator::cast) {
    return wide_cast(result, type, wide[0]);
  }
  if (!is_of_integers) {
    return operation(op, result, type, wide);
  }
  if (op == Operator::bit_not && !is_signed(type)) {
    return wide[0] ^ static_cast<std::uint64_t>(range_of(type).most);
  }
  if (op == Operator::bit_and && !is_signed(type) && size_of(type) == 4) {
    return wide_and(narrow, wide);
  }
  return extended(operation(op, result == pred ? pred : wide_type, wide_type, wide));
}

}  // namespace

Wrap wrap_of(const Operation& operation) {
  Wrap wrap = Wrap::never;
  if (may_overflow(operation)) {
    const bool hashes = operation.op == Operator::multiply &&
                        std::ranges::any_of(operation.operands, is_hash_factor);
    wrap = hashes ? Wrap::on_purpose : Wrap::maybe;
  }
  const std::size_t values = is_shift(operation.op) ? 1 : operation.operands.size();
  for (std::size_t i = 0; i < values; ++i) {
    wrap = std::max(wrap, operation.operands[i].node().wrap);
  }
  return wrap;
}

Expr noting_a_wrap(const Operation& operation, const Expr& constant) {
  const Wrap wrap = wrap_of(operation);
  if (wrap == Wrap::never) {
    return constant;
  }
  const Expr wide = widened_operation(operation, constant.type(), {});
  if (bits_of(wide.node()) == bits_of(extended(constant).node())) {
    return constant;
  }
  ExprNode node = constant.node();
  node.unwrapped = wide;
  node.wrap = wrap;
  return share(std::move(node));
}

Expr widen(const Expr& index) {
  if (is_float(index.type()) || index.type() == pred) {
    return mistake(fmt::format("an index must be an integer, not {}", to_string(index.type())));
  }
  const auto may_wrap = [](const ExprNode& node) {
    return node.wrap != Wrap::never && !node.unwrapped;
  };
  const Expr root = plain(index);
  Widened widened;
  for (const Expr* part : post_order(root, may_wrap)) {
    const ExprNode& node = part->node();
    widened.emplace(&node, widened_operation(*node.as<Operation>(), node.type, widened));
  }
  return wide_operand(root, root.type(), widened);
}

}  // namespace warpsmith
