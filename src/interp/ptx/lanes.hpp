// Builds actions that apply a function to each lane's operands.
#pragma once

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {

/// A register's value as `type` reads it, extended to 64 bits by its sign if it has one.
inline std::uint64_t extended(std::uint64_t bits, Type type) {
  const unsigned spare = type == pred ? 63 : 64 - 8 * size_of(type);
  if (is_signed(type)) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  return bits << spare >> spare;
}

/// `destination = function(sources...)`, all as raw bits.
template <class F, class... Slots>
Action for_lanes(F function, Slot destination, Slots... sources) {
  return [=](Execution& execution) {
    Row& result = execution.row(destination);
    for_each_lane(execution.lanes,
                  [&](unsigned lane) { result[lane] = function(execution.row(sources)[lane]...); });
  };
}

/// Runs `action` with the host's rounding set by a modifier such as "rz" or "rmi".
inline Action with_rounding(std::string_view modifier, Action action) {
  const std::size_t index = std::string_view("zmp").find(modifier.empty() ? 'n' : modifier[1]);
  if (index == std::string_view::npos) {
    return action;
  }
  const int mode = std::array{FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}.at(index);
  return [mode, action = std::move(action)](Execution& execution) {
    const int outer = std::fegetround();
    std::fesetround(mode);
    action(execution);
    std::fesetround(outer);
  };
}

/// Moves f32 and f64 values in and out of registers, as `.ftz` and `.sat` say.
struct FloatMode {
  bool flushes = false;
  bool saturates = false;

  template <class T>
  T read(std::uint64_t bits) const {
    if constexpr (sizeof(T) == 8) {
      return std::bit_cast<double>(bits);
    } else {
      return flushed(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    }
  }

  static std::uint64_t write(double value) { return std::bit_cast<std::uint64_t>(value); }

  std::uint64_t write(float value) const {
    if (saturates) {
      value = value > 0 ? std::min(value, 1.0F) : 0.0F;
    }
    // Every f32 operation gives this one NaN.
    return std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<std::uint32_t>(flushed(value));
  }

  float flushed(float value) const {
    return flushes && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
  }
};

inline bool is_word(Type type) {
  return type == f32 || type == f64 ||
         (is_integer_or_bits(type) && size_of(type) >= 2 && type != b128);
}

}  // namespace warpsmith::interp
