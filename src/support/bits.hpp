// Integer helpers that several layers need.
#pragma once

#include <cstdint>

#include "warpsmith/support/type.hpp"

namespace warpsmith {

constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// Whether `value` can be written in `bytes` bytes, as either a signed or an unsigned number.
constexpr bool fits_in_bytes(std::int64_t value, int bytes) {
  if (bytes >= 8) {
    return true;
  }
  const std::int64_t span = std::int64_t{1} << (8 * bytes);
  return value >= -span / 2 && value < span;
}

/// Whether the integer or `b` type holds `value`. A negative value may stand for 64 unsigned bits.
constexpr bool fits_in(std::int64_t value, Type type) {
  const int bytes = size_of(type);
  if (bytes >= 8 || !fits_in_bytes(value, bytes)) {
    return bytes >= 8;
  }
  if (is_signed(type)) {
    return value < std::int64_t{1} << (8 * bytes - 1);
  }
  return value >= 0 || is_bits(type);
}

/// The `b` type of this many bytes.
constexpr Type bits_type(int bytes) {
  switch (bytes) {
    case 1:
      return b8;
    case 2:
      return b16;
    case 4:
      return b32;
    case 8:
      return b64;
    default:
      return b128;
  }
}

/// The type with which a value is loaded, stored and moved. Floats other than f32 and f64 are moved
/// as untyped bits.
constexpr Type moved_type(Type type) {
  return is_float(type) && type != f32 && type != f64 ? bits_type(size_of(type)) : type;
}

}  // namespace warpsmith
