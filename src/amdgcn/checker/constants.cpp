// Decides which constants are inline, and which need a literal after the instruction.
#include <bit>
#include <cmath>

#include "amdgcn/checker/attempt.hpp"
#include "support/float_format.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

/// The hardware's own rounding of 1 / (2 pi), which is not always the nearest.
std::uint64_t inverse_two_pi(FloatFormat format) {
  if (format.width() == 16) {
    return format == f16_format ? 0x3118 : 0x3e22;
  }
  return format == f32_format ? 0x3e22f983 : 0x3fc45f306dc9c882;
}

/// Integer operands also accept the inline reals, in single precision.
FloatFormat constant_format(Type type) {
  switch (type) {
    case Type::f16:
    case Type::pk_f16:
      return f16_format;
    case Type::bf16:
    case Type::pk_bf16:
      return bf16_format;
    case Type::b64:
    case Type::f64:
      return f64_format;
    default:
      return f32_format;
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

/// Rounds to nearest. Returns nothing on overflow, or on an underflow that loses bits.
std::optional<std::uint64_t> round_to(double value, const FloatFormat& format) {
  const std::uint64_t bits = format.nearest(value);
  const bool overflows = format.magnitude(bits) > format.greatest();
  const bool underflows =
      format.magnitude(bits) < format.least_normal() && format.value(bits) != value;
  return format != f64_format && (overflows || underflows) ? std::nullopt : std::optional(bits);
}

bool is_inline(std::uint64_t bits, int size, const FloatFormat& format) {
  const std::int64_t integer = sign_extend(bits, size);
  if ((integer >= -16 && integer <= 64) || bits == inverse_two_pi(format)) {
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
  const FloatFormat format = constant_format(spec.type);
  // The hardware's 1/(2 pi) in bf16 is not the nearest value, so llvm-mc recognizes this spelling.
  const bool is_inverse_two_pi = format == bf16_format && operand.real == 0.15915494;
  const auto rounded = is_inverse_two_pi ? inverse_two_pi(format) : round_to(operand.real, format);
  if (!rounded || (spec.type == Type::b16 && !round_to(operand.real, f16_format))) {
    return std::nullopt;
  }
  const std::uint64_t bits = fold_signs(*rounded, format.width(), operand, spec);
  if (is_inline(bits, std::max(format.width(), size_of(spec.type)), format)) {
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
  if (spec.type == Type::pk_f32 && is_inline(whole, 64, f64_format)) {
    return Constant{.bits = whole, .is_inline = true};
  }
  if (!fits(operand.integer, size)) {
    return std::nullopt;
  }
  const std::uint64_t bits = fold_signs(whole & (~0ULL >> (64 - size)), size, operand, spec);
  const bool is_short_integer = spec.type == Type::b16;
  if (is_inline(is_short_integer ? whole : bits, is_short_integer ? 32 : size,
                constant_format(spec.type))) {
    return Constant{.bits = bits, .is_inline = true};
  }
  // An integer that fits a literal gives the high half of an f64.
  if (spec.type == Type::f64 && bits >> 32 == 0 && is_inline(bits << 32, size, f64_format)) {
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
