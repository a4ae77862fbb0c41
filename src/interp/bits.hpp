#pragma once

#include <cstdint>

namespace warpsmith::interp {

/// One lane of a register. The bits above the register's width may hold anything.
using Bits = std::uint64_t;

constexpr Bits low_bits(unsigned count) {
  return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1;
}

/// Interprets the low `count` bits as a signed number.
constexpr std::int64_t sign_extended(Bits bits, unsigned count) {
  return count == 0 ? 0 : static_cast<std::int64_t>(bits << (64 - count)) >> (64 - count);
}

}  // namespace warpsmith::interp
