// Which constants a source field can name by itself, and which need a literal after the
// instruction.
#include <bit>
#include <cmath>

#include "amdgcn/checker/attempt.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
  std::uint64_t inverse_two_pi;  ///< The hardware's own rounding of it.

  int size() const { return 1 + exponent_bits + fraction_bits; }
  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
};

constexpr FloatFormat half = {5, 10, 0x3118};
constexpr FloatFormat brain = {8, 7, 0x3e22};
constexpr FloatFormat single = {8, 23, 0x3e22f983};
constexpr FloatFormat wide = {11, 52, 0x3fc45f306dc9c882};

/// Integer operands take the inline reals too, as single precision.
const FloatFormat& format_of(Type type) {
  switch (type) {
    case Type::f16:
    case Type::pk_f16:
      return half;
    case Type::bf16:
    case Type::pk_bf16:
      return brain;
    case Type::b64:
    case Type::f64:
      return wide;
    default:
      return single;
  }
}

int size_of(Type type) {
  if (type == Type::b16 || type == Type::f16 || type == Type::bf16) {
    return 16;
  }
  return type == Type::b64 || type == Type::f64 ? 64 : 32;
}

bool fits(std::int64_t value, int size) {
  return size == 64 || (value >= -(1LL << (size - 1)) && value < (1LL << size));
}

std::int64_t sign_extend(std::uint64_t bits, int size) {
  return static_cast<std::int64_t>(bits << (64 - size)) >> (64 - size);
}

/// Rounds to the nearest. Empty on overflow, and on an underflow that loses bits.
std::optional<std::uint64_t> round_to(double value, const FloatFormat& format) {
  if (format.size() == 64) {
    return std::bit_cast<std::uint64_t>(value);
  }
  if (!std::isfinite(value)) {
    return std::nullopt;
  }
  const int exponent = std::max(value == 0 ? -2000 : std::ilogb(value), 1 - format.bias());
  const double exact = std::ldexp(std::abs(value), format.fraction_bits - exponent);
  const double rounded = std::nearbyint(exact);
  const std::uint64_t one = 1ULL << format.fraction_bits;
  const std::uint64_t bits =
      (exponent + format.bias() - 1) * one + static_cast<std::uint64_t>(rounded);
  if (bits >= (2 * format.bias() + 1) * one || (bits < one && rounded != exact)) {
    return std::nullopt;
  }
  return bits | static_cast<std::uint64_t>(std::signbit(value)) << (format.size() - 1);
}

bool is_inline(std::uint64_t bits, int size, const FloatFormat& format) {
  const std::int64_t integer = sign_extend(bits, size);
  if ((integer >= -16 && integer <= 64) || bits == format.inverse_two_pi) {
    return true;
  }
  const std::array reals = {0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0};
  return std::ranges::any_of(reals, [&](double real) { return round_to(real, format) == bits; });
}

std::uint64_t fold_signs(std::uint64_t bits, int size, const Operand& operand,
                         const OperandSpec& spec) {
  if (!spec.has(Trait::folds)) {
    return bits;
  }
  const std::uint64_t sign = 1ULL << (size - 1);
  return (operand.is_absolute ? bits & ~sign : bits) ^ (operand.is_negated ? sign : 0);
}

std::optional<Constant> encode_real(const Operand& operand, const OperandSpec& spec) {
  const FloatFormat& format = format_of(spec.type);
  // The hardware's 1/(2 pi) in bf16 is not the nearest, so llvm-mc knows it by this spelling.
  const bool is_inverse_two_pi = &format == &brain && operand.real == 0.15915494;
  const auto rounded = is_inverse_two_pi ? brain.inverse_two_pi : round_to(operand.real, format);
  if (!rounded || (spec.type == Type::b16 && !round_to(operand.real, half))) {
    return std::nullopt;
  }
  const std::uint64_t bits = fold_signs(*rounded, format.size(), operand, spec);
  if (is_inline(bits, std::max(format.size(), size_of(spec.type)), format)) {
    return Constant{.bits = bits, .is_inline = true};
  }
  if (spec.type == Type::b64) {
    return std::nullopt;
  }
  // The literal of an f64 is its high half.
  return spec.type == Type::f64 ? Constant{.bits = bits >> 32, .loses_low_half = bits << 32 != 0}
                                : Constant{.bits = bits};
}

std::optional<Constant> encode_integer(const Operand& operand, const OperandSpec& spec) {
  const int size = size_of(spec.type);
  const auto whole = static_cast<std::uint64_t>(operand.integer);
  if (spec.type == Type::pk_f32 && is_inline(whole, 64, wide)) {
    return Constant{.bits = whole, .is_inline = true};
  }
  if (!fits(operand.integer, size)) {
    return std::nullopt;
  }
  const std::uint64_t bits = fold_signs(whole & (~0ULL >> (64 - size)), size, operand, spec);
  const bool is_short_integer = spec.type == Type::b16;
  if (is_inline(is_short_integer ? whole : bits, is_short_integer ? 32 : size,
                format_of(spec.type))) {
    return Constant{.bits = bits, .is_inline = true};
  }
  // An integer that fits a literal gives the high half of an f64.
  if (spec.type == Type::f64 && bits >> 32 == 0 && is_inline(bits << 32, size, wide)) {
    return Constant{.bits = bits << 32, .is_inline = true};
  }
  const bool has_signs = operand.is_negated || operand.is_absolute;
  if (size == 64 && (has_signs || !fits(operand.integer, 32))) {
    return std::nullopt;
  }
  return Constant{.bits = bits & 0xffffffff};
}

}  // namespace

std::optional<Constant> encode_constant(const Operand& operand, const OperandSpec& spec) {
  return operand.kind == Operand::Kind::real ? encode_real(operand, spec)
                                             : encode_integer(operand, spec);
}

}  // namespace warpsmith::amdgcn::spec
