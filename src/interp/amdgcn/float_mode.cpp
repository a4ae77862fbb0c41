#include "interp/amdgcn/float_mode.hpp"

#include <cfenv>
#include <cmath>

namespace warpsmith::interp::gcn {
namespace {

constexpr std::uint32_t clamps_nan_to_zero = 1U << 8U;
constexpr std::uint32_t saturates_f16 = 1U << 23U;

// f32 has two bits of its own in each field, and the other types share the next two.
unsigned field_of(std::uint32_t mode, unsigned field, Type type) {
  return mode >> (field + (type == f32 ? 0 : 2)) & 3U;
}

unsigned rounding_of(std::uint32_t mode, Type type) {
  return field_of(mode, 0, type);
}

}  // namespace

HostRounding::HostRounding(std::uint32_t mode, Type type)
    : is_directed_(is_float(type) && rounding_of(mode, type) != 0) {
  constexpr std::array host_modes = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  if (is_directed_) {
    std::fesetround(host_modes.at(rounding_of(mode, type)));
  }
}

HostRounding::~HostRounding() {
  if (is_directed_) {
    std::fesetround(FE_TONEAREST);
  }
}

void widen(Lanes& values, Type type, std::uint32_t mode) {
  const FloatFormat format = format_of(type);
  const bool flushes = (field_of(mode, 4, type) & 1U) == 0;
  for (Bits& bits : values) {
    bits = flushes ? format.flushed(bits) : bits;
    const double value =
        type == f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : format.value(bits);
    bits = std::bit_cast<Bits>(value);
  }
}

void Narrowing::apply(Lanes& values, std::uint32_t mode) const {
  constexpr std::array roundings = {Rounding::nearest_even, Rounding::up, Rounding::down,
                                    Rounding::toward_zero};
  const FloatFormat format = format_of(type);
  const bool flushes = (field_of(mode, 4, type) & 2U) == 0;
  for (Bits& bits : values) {
    double value = std::bit_cast<double>(bits) * factor;
    if (clamps && (!std::isnan(value) || (mode & clamps_nan_to_zero) != 0)) {
      value = saturated(value);
    }
    if (std::isnan(value)) {
      bits = format.infinity() | format.quiet_bit();
    } else if (type == f32) {
      bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    } else if (type == f64) {
      bits = std::bit_cast<Bits>(value);
    } else {
      bits = FloatWriter{.format = format,
                         .rounding = roundings.at(rounding_of(mode, type)),
                         .stays_finite = (mode & saturates_f16) != 0 && std::isfinite(value)}
                 .write(value);
    }
    bits = flushes ? format.flushed(bits) : bits;
  }
}

}  // namespace warpsmith::interp::gcn
