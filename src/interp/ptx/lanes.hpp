// Builds actions that apply a function to each lane's operands.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "interp/bits.hpp"
#include "interp/ptx/decoder.hpp"
#include "support/register_types.hpp"

namespace warpsmith::interp {

/// Interprets a register's bits as `type`, and sign- or zero-extends the value to 64 bits.
inline std::uint64_t extended(std::uint64_t bits, Type type) {
  const unsigned spare = type == pred ? 63 : 64 - 8 * size_of(type);
  if (is_signed(type)) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare);
  }
  return bits << spare >> spare;
}

inline bool is_word(Type type) {
  return type == f32 || type == f64 ||
         (is_integer_or_bits(type) && size_of(type) >= 2 && type != b128);
}

inline bool is_integer32(Type type) {
  return type == u32 || type == s32;
}

constexpr unsigned width_of(Type type) {
  return 8 * size_of(type);
}

/// An integer of 1 to 32 bits, for operands that are a part of a register.
struct SmallInteger {
  unsigned width;
  bool has_sign;

  /// Element `index` of those packed in `bits`, counted from the low end.
  std::int64_t read(Bits bits, unsigned index = 0) const {
    const Bits field = (bits >> (index * width)) & low_bits(width);
    const Bits sign = has_sign ? Bits{1} << (width - 1) : 0;
    return static_cast<std::int64_t>((field ^ sign) - sign);
  }

  template <class T>
  T clamped(T value) const {
    const auto greatest = static_cast<T>(low_bits(has_sign ? width - 1 : width));
    return std::clamp<T>(value, has_sign ? -greatest - 1 : 0, greatest);
  }
};

inline bool is_true(Bits bits, Predicate predicate) {
  return ((bits & 1U) != 0) != predicate.is_negated;
}

/// `destination = function(sources...)`, all as raw bits.
template <class F, class... Slots>
Action for_lanes(F function, Slot destination, Slots... sources) {
  return [=](Execution& execution) {
    Row& result = execution.row(destination);
    const auto apply = [&](const auto&... rows) {
      for_each_lane_unrolled(execution.lanes, [&](unsigned lane) {
        result[lane] = static_cast<Bits>(function(rows[lane]...));
      });
    };
    apply(execution.row(sources)...);
  };
}

/// Makes the action's result undefined in each lane whose `operand` passes the test.
template <class Test>
Action undefined_if(Action action, Slot operand, Test test, Cause cause) {
  return [=, action = std::move(action)](Execution& execution) {
    const Row& values = execution.row(operand);
    const LaneMask lanes =
        lanes_with(execution.lanes, [&](unsigned lane) { return test(values[lane]); });
    action(execution);
    if (lanes != 0) {
      values_of(execution).add_to_results(execution, {lanes, execution.step, cause});
    }
  };
}

/// Takes a destination and one source for each parameter of `function`, all of one type.
template <class F>
Action operation(Decoder& in, Type type, F function) {
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  if constexpr (std::is_invocable_v<F, Bits>) {
    return for_lanes(function, d, a);
  } else if constexpr (std::is_invocable_v<F, Bits, Bits>) {
    return for_lanes(function, d, a, in.source(type));
  } else {
    const Slot b = in.source(type);
    return for_lanes(function, d, a, b, in.source(type));
  }
}

/// Returns a function that applies `function` to each of the two 16-bit halves of its operands.
template <class F>
auto on_both_halves(F function) {
  return [=](auto... operands) -> decltype(Bits{function(operands...)}) {
    const Bits low = function(operands...);
    const Bits high = function((operands >> 16U)...);
    return high << 16U | (low & 0xFFFFU);
  };
}

/// Calls `make` with a zero of the host type that matches `type`, which must be an integer or `b`
/// type of 16 bits or more.
template <class F>
Action with_host_integer(Type type, F make) {
  if (size_of(type) == 2) {
    return is_signed(type) ? make(std::int16_t{}) : make(std::uint16_t{});
  }
  if (size_of(type) == 4) {
    return is_signed(type) ? make(std::int32_t{}) : make(std::uint32_t{});
  }
  return is_signed(type) ? make(std::int64_t{}) : make(std::uint64_t{});
}

}  // namespace warpsmith::interp
