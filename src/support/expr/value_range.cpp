#include "support/expr/value_range.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/expr/expr_node.hpp"
#include "support/register_types.hpp"

namespace warpsmith {
namespace {

Whole two_to_the(int exponent) {
  return exponent < 64 ? static_cast<Whole>(std::uint64_t{1} << exponent) : 0x1p64L;
}

Whole magnitude(Range range) {
  return std::max(-range.least, range.most);
}

Range product(Range a, Range b) {
  const auto [least, most] =
      std::minmax({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
  return {least, most};
}

Range quotient(Range a, Range b) {
  if (b.least < 0) {
    return {-magnitude(a), magnitude(a)};
  }
  const Whole divisor = std::max<Whole>(b.least, 1);
  return {std::min<Whole>(std::floor(a.least / divisor), 0),
          std::max<Whole>(std::ceil(a.most / divisor), 0)};
}

Range remainder(Range a, Range b) {
  const Whole most = std::max<Whole>(magnitude(b) - 1, 0);
  return {std::clamp<Whole>(a.least, -most, 0), std::clamp<Whole>(a.most, 0, most)};
}

// Shifting by the type's width or more is undefined, so such amounts can be ignored.
Range shift_factor(Range amount, Type type) {
  const auto factor = [&](Whole bits) {
    return two_to_the(static_cast<int>(std::clamp<Whole>(bits, 0, 8 * size_of(type) - 1)));
  };
  return {factor(amount.least), factor(amount.most)};
}

Range bitwise(Operator op, Type type, Range a, Range b) {
  if (op == Operator::bit_and && (a.least >= 0 || b.least >= 0)) {
    return {0, std::min(a.least >= 0 ? a.most : b.most, b.least >= 0 ? b.most : a.most)};
  }
  if (a.least < 0 || b.least < 0) {
    return range_of(type);
  }
  const auto most = static_cast<std::uint64_t>(std::max(a.most, b.most));
  return {0, two_to_the(static_cast<int>(std::bit_width(most))) - 1};
}

}  // namespace

Range range_of(Type type) {
  if (!is_integer_or_bits(type)) {
    return {0, 1};
  }
  const Whole count = two_to_the(8 * size_of(type));
  return is_signed(type) ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

bool fits(Range range, Type type) {
  const Range all = range_of(type);
  return range.least >= all.least && range.most <= all.most;
}

Range range_in(Type type, Range range) {
  return fits(range, type) ? range : range_of(type);
}

Range exact_range(const Operation& operation) {
  const Type type = operation.operand_type;
  const std::size_t first = operation.op == Operator::select ? 1 : 0;
  const Range a = range_in(type, operation.operands[first].node().range);
  const Range b = range_in(type, operation.operands.back().node().range);
  const Whole all_ones = is_signed(type) ? -1 : range_of(type).most;
  switch (operation.op) {
    case Operator::add:
      return {a.least + b.least, a.most + b.most};
    case Operator::subtract:
      return {a.least - b.most, a.most - b.least};
    case Operator::multiply:
      return product(a, b);
    case Operator::divide:
    case Operator::ceil_div:
      return quotient(a, b);
    case Operator::remainder:
      return remainder(a, b);
    case Operator::min:
      return {std::min(a.least, b.least), std::min(a.most, b.most)};
    case Operator::max:
      return {std::max(a.least, b.least), std::max(a.most, b.most)};
    case Operator::bit_and:
    case Operator::bit_or:
    case Operator::bit_xor:
      return bitwise(operation.op, type, a, b);
    case Operator::shift_left:
      return product(a, shift_factor(b, type));
    case Operator::shift_right:
      return quotient(a, shift_factor(b, type));
    case Operator::negate:
      return {-a.most, -a.least};
    case Operator::bit_not:
      return {all_ones - a.most, all_ones - a.least};
    case Operator::select:
      return {std::min(a.least, b.least), std::max(a.most, b.most)};
    case Operator::cast:
      return a;
    default:
      return range_of(pred);
  }
}

}  // namespace warpsmith
