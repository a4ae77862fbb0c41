#include "interp/memory/atomic_operation.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace warpsmith::interp {
namespace {

using Kind = AtomicOperation::Kind;

// A double is precise enough that the sum of two narrower floats suffers no double rounding.
std::uint64_t apply_to_floats(const AtomicOperation& operation, Type type, std::uint64_t old,
                              std::uint64_t operand) {
  const auto flushed = [&](double value) {
    const bool is_tiny =
        type == f32 && operation.flushes && std::abs(value) < std::numeric_limits<float>::min();
    return is_tiny ? std::copysign(0.0, value) : value;
  };
  const double a = flushed(decode_float(type, old));
  const double b = flushed(decode_float(type, operand));
  if (operation.kind == Kind::add) {
    return type == f64 ? std::bit_cast<std::uint64_t>(a + b) : encode_float(type, flushed(a + b));
  }
  const bool is_less = a < b || (a == b && std::signbit(a));
  const bool keeps_old =
      std::isnan(b) || (!std::isnan(a) && is_less == (operation.kind == Kind::min));
  return encode_float(type, keeps_old ? a : b);
}

}  // namespace

std::uint64_t AtomicOperation::apply(std::uint64_t old, std::uint64_t operand) const {
  if (type == f16x2 || type == bf16x2) {
    const Type half = type == f16x2 ? f16 : bf16;
    return apply_to_floats(*this, half, old >> 16U, operand >> 16U) << 16U |
           apply_to_floats(*this, half, old, operand);
  }
  if (is_float(type) && (kind == Kind::add || kind == Kind::min || kind == Kind::max)) {
    return apply_to_floats(*this, type, old, operand);
  }
  // Shifting a signed value to the top of the word and flipping its sign bit lets it be compared as
  // unsigned.
  const auto ordered = [&](std::uint64_t bits) {
    return bits << (64 - 8 * size_of(type)) ^ (is_signed(type) ? std::uint64_t{1} << 63U : 0);
  };
  const bool is_less = ordered(old) < ordered(operand);
  switch (kind) {
    case Kind::add:
      return old + operand;
    case Kind::min:
      return is_less ? old : operand;
    case Kind::max:
      return is_less ? operand : old;
    case Kind::inc:
      return is_less ? old + 1 : 0;
    case Kind::dec:
      return old == 0 || ordered(old) > ordered(operand) ? operand : old - 1;
    case Kind::and_:
      return old & operand;
    case Kind::or_:
      return old | operand;
    case Kind::xor_:
      return old ^ operand;
    default:
      return operand;
  }
}

void AtomicOperation::apply(std::byte* memory, const std::byte* operands, std::size_t bytes) const {
  const std::size_t size = type == b128 ? 8 : static_cast<std::size_t>(size_of(type));
  for (std::size_t at = 0; at + size <= bytes; at += size) {
    std::uint64_t old = 0;
    std::uint64_t operand = 0;
    std::memcpy(&old, memory + at, size);
    std::memcpy(&operand, operands + at, size);
    const std::uint64_t result = kind == Kind::exch ? operand : apply(old, operand);
    std::memcpy(memory + at, &result, size);
  }
}

}  // namespace warpsmith::interp
