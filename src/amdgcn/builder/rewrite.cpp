#include "amdgcn/builder/rewrite.hpp"

#include <bit>
#include <limits>

#include "support/bits.hpp"
#include "support/expr/constants.hpp"
#include "support/expr/narrow_floats.hpp"
#include "support/expr/pairs.hpp"
#include "support/register_types.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr double two_to_32 = 0x1p32;

Expr high_product(const Expr& a, const Expr& b) {
  return cast(u32, cast(u64, a) * cast(u64, b) >> 32);
}

// Multiplies by the divisor's reciprocal, rounded up to 33 bits.
Expr divide_by_constant(const Expr& x, std::uint64_t divisor) {
  const int bits = std::bit_width(divisor);
  const std::uint64_t factor = (((std::uint64_t{1} << bits) - divisor) << 32U) / divisor + 1;
  const Expr estimate = high_product(x, factor);
  return (estimate + ((x - estimate) >> 1)) >> (bits - 1);
}

// An underestimated reciprocal and one Newton step give a quotient that is at most 2 too small.
Expr divide_words(const Expr& x, const Expr& y) {
  const Expr rough = cast(u32, math::rcp(cast(f32, y)) * (two_to_32 - 512));
  Expr quotient = high_product(x, rough + high_product(rough, (0 - y) * rough));
  Expr rest = x - quotient * y;
  for (int i = 0; i < 2; ++i) {
    const Expr is_short = rest >= y;
    quotient = select(is_short, quotient + 1, quotient);
    rest = select(is_short, rest - y, rest);
  }
  return quotient;
}

std::optional<Expr> rewrite_division(Operator op, Type type, const Expr& x, const Expr& y) {
  const std::uint64_t constant = bits_of(y.node()).value_or(0);
  if (!is_signed(type) && std::has_single_bit(constant)) {
    return op == Operator::divide ? x >> std::countr_zero(constant) : x & (constant - 1);
  }
  if (op == Operator::remainder) {
    return x - x / y * y;
  }
  const Type whole = size_of(type) == 8 ? u64 : u32;
  if (is_signed(type)) {
    const Type bits = bits_type(size_of(type));
    const Expr magnitude =
        cast(type, cast(whole, cast(bits, math::abs(x))) / cast(whole, cast(bits, math::abs(y))));
    return select((x ^ y) < 0, -magnitude, magnitude);
  }
  if (whole == u64) {
    return std::nullopt;
  }
  const Expr word = cast(u32, x);
  return constant != 0 ? divide_by_constant(word, constant) : divide_words(word, cast(u32, y));
}

// The 32-bit value that a 64-bit one was extended from.
std::optional<Expr> unextended(const Expr& value, Type type) {
  if (const std::optional<std::int64_t> constant = known(value)) {
    return fits_in(*constant, type) ? std::optional(constant_of(type, *constant)) : std::nullopt;
  }
  const auto* inner = value.node().as<Operation>();
  if (inner == nullptr || inner->op != Operator::cast) {
    return std::nullopt;
  }
  const Type from = inner->operand_type;
  const bool is_alike = is_integer_or_bits(from) && is_signed(from) == is_signed(type);
  return is_alike && size_of(from) <= 4 ? std::optional(inner->operands[0]) : std::nullopt;
}

std::optional<Expr> as_wide_mad(const ExprNode& product, const Expr& addend) {
  const auto* inner = product.as<Operation>();
  if (inner == nullptr || inner->op != Operator::multiply) {
    return std::nullopt;
  }
  for (const Type type : {u32, s32}) {
    const std::optional<Expr> a = unextended(inner->operands[0], type);
    const std::optional<Expr> b = unextended(inner->operands[1], type);
    if (a && b) {
      return make_expr({Operation{Operator::fma, type, {*a, *b, addend}}, product.type});
    }
  }
  return std::nullopt;
}

std::optional<Expr> rewrite_product(const ExprNode& node, const Expr& a, const Expr& b) {
  if (size_of(node.type) == 8) {
    if (std::optional<Expr> mad = as_wide_mad(node, constant_of(node.type, 0))) {
      return mad;
    }
  }
  const bool is_swapped = known(a).has_value();
  const std::uint64_t factor = bits_of((is_swapped ? a : b).node()).value_or(0);
  if (std::has_single_bit(factor)) {
    return (is_swapped ? b : a) << std::countr_zero(factor);
  }
  return std::nullopt;
}

std::optional<Expr> rewrite_integers(const ExprNode& node, const Operation& operation) {
  const Type type = operation.operand_type;
  const Expr a = cast(type, operation.operands.front());
  const Expr b = cast(type, operation.operands.back());
  const bool is_wide = size_of(type) == 8;
  switch (operation.op) {
    case Operator::add: {
      const std::optional<Expr> mad = is_wide ? as_wide_mad(b.node(), a) : std::nullopt;
      return is_wide && !mad ? as_wide_mad(a.node(), b) : mad;
    }
    case Operator::multiply:
      return rewrite_product(node, a, b);
    case Operator::divide:
    case Operator::remainder:
      return rewrite_division(operation.op, type, a, b);
    case Operator::negate:
      return 0 - a;
    case Operator::min:
    case Operator::max:
      return is_wide ? std::optional(select(operation.op == Operator::min ? a < b : a > b, a, b))
                     : std::nullopt;
    default:
      return std::nullopt;
  }
}

std::optional<Expr> rewrite_reals(const Operation& operation, Type result) {
  const Type type = operation.operand_type;
  if (operation.op == Operator::negate || operation.op == Operator::abs) {
    const Type bits = bits_type(size_of(type));
    const std::uint64_t top = std::uint64_t{1} << (8 * size_of(type) - 1);
    const std::uint64_t signs = is_pair(type) ? top | top >> 16U : top;
    const Expr value = cast(bits, operation.operands[0]);
    return operation.op == Operator::negate ? value ^ signs : value & (~signs & (top - 1));
  }
  if (type == bf16x2 || (type == f16x2 && operation.op == Operator::divide)) {
    return by_halves(operation);
  }
  if (type == bf16 || (type == f16 && operation.op == Operator::divide)) {
    return through_f32(operation, result);
  }
  return std::nullopt;
}

std::optional<Expr> rewrite_packing(const Operation& operation, Type result, Gpu gpu) {
  const Expr& first = operation.operands[0];
  if (operation.op != Operator::pack) {
    return operation.op == Operator::low_half ? cast(b32, first) & 0xFFFF : cast(b32, first) >> 16;
  }
  if (operation.operand_type == f32 && gpu != Gpu::gfx950) {
    return pack(result, cast(half_of(result), first), operation.operands[1]);
  }
  return std::nullopt;
}

// For an f32 result, the low bits that f64 would drop are first folded into a sticky bit, so that
// the value is rounded only once.
Expr real_from_wide(Type to, const Expr& value) {
  if (to == f64) {
    const Expr high = cast(is_signed(value.type()) ? s32 : u32, value >> 32);
    return cast(f64, high) * two_to_32 + cast(f64, cast(u32, value));
  }
  const Expr sticky = (value | ((value & 0x7FF) + 0x7FF)) & -0x800;
  return cast(f32, cast(f64, select(cast(u64, math::abs(value)) >> 53 != 0, sticky, value)));
}

Expr wide_from_real(Type to, const Expr& value) {
  constexpr std::uint64_t most = std::numeric_limits<std::int64_t>::max();
  const Expr magnitude = math::abs(cast(f64, value));
  const Expr high = cast(u32, magnitude * (1 / two_to_32));
  const Expr low = cast(u32, magnitude - cast(f64, high) * two_to_32);
  const Expr whole = cast(u64, high) << 32 | cast(u64, low);
  return is_signed(to) ? select(value < 0, 0 - min(whole, most + 1), min(whole, most))
                       : select(value > 0, whole, 0);
}

// A value narrower than 32 bits is kept extended in its register: sign-extended if it is a signed
// integer, and otherwise zero-extended.
bool keeps_register(Type to, Type from) {
  const bool is_extended_alike = is_signed(to) == is_signed(from);
  if (is_bit_cast(to, from)) {
    return size_of(to) >= 4 || is_extended_alike;
  }
  return is_integer_or_bits(to) && is_integer_or_bits(from) && size_of(from) < size_of(to) &&
         (size_of(to) == 4 || (size_of(to) == 2 && (is_extended_alike || is_signed(to))));
}

std::optional<Expr> rewrite_cast(Type to, const Expr& value, Gpu gpu) {
  const Type from = value.type();
  if (keeps_register(to, from)) {
    return value;
  }
  if (is_bit_cast(to, from)) {
    return std::nullopt;
  }
  if (is_narrow_float(to) || is_narrow_float(from)) {
    const bool is_native = to == f16 || from == f16 || (to == bf16 && gpu == Gpu::gfx950);
    return is_native ? std::nullopt : std::optional(cast_by_bits(to, value));
  }
  if (is_float(to) == is_float(from)) {
    return std::nullopt;
  }
  if (size_of(is_float(to) ? from : to) == 8) {
    return is_float(to) ? real_from_wide(to, value) : wide_from_real(to, value);
  }
  if (size_of(to) < 4) {
    const int count = 1 << (8 * size_of(to));
    const int least = is_signed(to) ? -count / 2 : 0;
    return cast(to, min(max(cast(s32, value), least), least + count - 1));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Expr> rewritten(const ExprNode& node, Gpu gpu) {
  const auto* operation = node.as<Operation>();
  if (operation == nullptr || operation->operand_type == pred) {
    return std::nullopt;
  }
  if (operation->op == Operator::select) {  // A mask cannot be a constant.
    const std::optional<std::int64_t> condition = known(operation->operands[0]);
    return condition ? std::optional(cast(node.type, operation->operands[*condition != 0 ? 1 : 2]))
                     : std::nullopt;
  }
  if (operation->op == Operator::cast) {
    return rewrite_cast(node.type, operation->operands[0], gpu);
  }
  if (is_packing(operation->op)) {
    return rewrite_packing(*operation, node.type, gpu);
  }
  if (is_float(operation->operand_type)) {
    return rewrite_reals(*operation, node.type);
  }
  return operation->op == Operator::fma ? std::nullopt : rewrite_integers(node, *operation);
}

}  // namespace warpsmith::amdgcn
