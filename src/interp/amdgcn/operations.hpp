// What each ALU instruction computes, as a plain C++ function of its sources.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "amdgcn/checker/match.hpp"
#include "interp/amdgcn/wave.hpp"
#include "support/float_format.hpp"

namespace warpsmith::interp::gcn {

using Inputs = std::array<Lanes, 4>;

using I8 = std::int8_t;
using I16 = std::int16_t;
using I32 = std::int32_t;
using I64 = std::int64_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// An operation, whose C++ types say how its values are passed. An integer or a `float` is a
/// register's raw bits. A `double` is the value of a source of any float type, or a result that is
/// then rounded to the destination's type. An `I64` result may be out of range, so that `clamp` can
/// saturate it.
class Function {
 public:
  template <class F>
    requires(!std::is_same_v<F, Function>)
  Function(F function) {
    // A plain pointer needs far less code than a closure's own type.
    if constexpr (requires { +function; }) {
      bind(std::function(+function));
    } else {
      bind(std::function(function));
    }
  }

  std::function<void(const Inputs& inputs, Lanes& results, unsigned lanes)> run;
  std::size_t arity = 0;
  std::array<bool, 4> takes_real = {};
  bool gives_real = false;
  bool may_saturate = false;
  bool is_signed = false;

 private:
  template <class T>
  static T from_bits(Bits bits) {
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, U32, U64>>(bits));
    } else {
      return static_cast<T>(bits);
    }
  }

  template <class T>
  static Bits to_bits(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<std::conditional_t<sizeof(T) == 4, U32, U64>>(value);
    } else {
      return static_cast<Bits>(value);
    }
  }

  template <class R, class... A>
  void bind(std::function<R(A...)> function) {
    arity = sizeof...(A);
    takes_real = {std::is_same_v<A, double>...};
    gives_real = std::is_same_v<R, double>;
    may_saturate = std::is_same_v<R, I64>;
    is_signed = std::is_signed_v<std::tuple_element_t<0, std::tuple<A...>>>;
    run = [call = std::move(function)](const Inputs& inputs, Lanes& results, unsigned lanes) {
      [&]<std::size_t... index>(std::index_sequence<index...>) {
        for (unsigned lane = 0; lane < lanes; ++lane) {
          results[lane] = to_bits(call(from_bits<A>(inputs[index][lane])...));
        }
      }(std::index_sequence_for<A...>());
    };
  }
};

/// The inputs are the sources, then the result's old value if that is read, and last an implicit
/// scc or vcc.
struct Operation {
  Function value;
  std::optional<Function> flag = {};   ///< Computes a carry, or an scc that is not `value != 0`.
  std::optional<Type> pair_type = {};  ///< The type of a packed float result, for `clamp`.
};

class OperationTable {
 public:
  /// `names` is a space-separated list, and `suffix` is appended to each name.
  void add(std::string_view names, const Operation& operation, std::string_view suffix = "");
  void add(std::string_view names, Function value, std::string_view suffix = "") {
    add(names, Operation{std::move(value)}, suffix);
  }
  const Operation* find(std::string_view name) const;

 private:
  std::map<std::string, Operation, std::less<>> operations_;
};

const OperationTable& operations_of(amdgcn::Gpu gpu);

void add_scalar_operations(OperationTable& table);
void add_integer_operations(OperationTable& table);
void add_float_operations(OperationTable& table);
void add_conversions(OperationTable& table, amdgcn::Gpu gpu);

/// The format that this GPU calls fp8, or with `is_wide_range`, bf8.
FloatFormat byte_format(bool is_wide_range, amdgcn::Gpu gpu);

// Shared by the scalar and the vector ALU.

template <class T>
inline constexpr unsigned bits_in = 8 * sizeof(T);

template <class T>
T reversed(T value) {
  T result = 0;
  for (unsigned i = 0; i < bits_in<T>; ++i) {
    result |= (value >> i & 1U) << (bits_in<T> - 1 - i);
  }
  return result;
}

/// Each of these returns -1 if there is no such bit.
template <class T>
I32 lowest_one(T value) {
  return value == 0 ? -1 : std::countr_zero(value);
}

template <class T>
I32 leading_zeros(T value) {
  return value == 0 ? -1 : std::countl_zero(value);
}

template <class T>
I32 leading_sign_bits(T value) {
  return leading_zeros(static_cast<std::make_unsigned_t<T>>(value < 0 ? ~value : value));
}

template <class T>
T bit_field(T value, U32 offset, U32 width) {
  const auto shifted = static_cast<Bits>(value >> (offset % bits_in<T>));
  width = std::min(width, bits_in<T>);
  return static_cast<T>(std::is_signed_v<T> ? static_cast<Bits>(sign_extended(shifted, width))
                                            : shifted & low_bits(width));
}

/// Bit 0 for less, 1 for equal, 2 for greater and 3 for unordered, as in a comparison's opcode.
template <class T>
unsigned relation(T a, T b) {
  const unsigned ordered = (a < b ? 1U : 0U) | (a == b ? 2U : 0U) | (a > b ? 4U : 0U);
  return ordered != 0 ? ordered : 8U;
}

/// `tests` are in the order of their opcodes, and each is put between `prefix` and `suffix`.
template <class T>
void add_comparisons(OperationTable& table, std::string_view prefix,
                     std::initializer_list<std::string_view> tests, std::string_view suffix) {
  unsigned accepted = 0;
  for (const std::string_view test : tests) {
    table.add(
        std::string(prefix).append(test),
        [accepted](T a, T b) { return (relation(a, b) & accepted) != 0; }, suffix);
    ++accepted;
  }
}

}  // namespace warpsmith::interp::gcn
