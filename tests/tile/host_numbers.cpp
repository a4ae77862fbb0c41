#include "tile/host_numbers.hpp"

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

namespace warpsmith::test {
namespace {

using Result = std::optional<HostNumber>;

template <class T>
Result compared(std::string_view op, T a, T b) {
  if (op == "==" || op == "!=") {
    return op == "==" ? a == b : a != b;
  }
  if (op == "<" || op == "<=") {
    return op == "<" ? a < b : a <= b;
  }
  if (op == ">" || op == ">=") {
    return op == ">" ? a > b : a >= b;
  }
  // The sign of the least of two zeros is not specified.
  if ((op == "min" || op == "max") && !(std::floating_point<T> && a == 0 && b == 0)) {
    return (a < b) == (op == "min") ? a : b;
  }
  return std::nullopt;
}

template <std::floating_point T>
Result computed(std::string_view op, T a, T b) {
  T result = std::numeric_limits<T>::quiet_NaN();
  if (op == "+" || op == "-") {
    result = op == "+" ? a + b : a - b;
  } else if (op == "*" || op == "/") {
    result = op == "*" ? a * b : a / b;
  }
  return std::isnan(result) ? compared(op, a, b) : result;
}

template <std::integral T>
Result divided(std::string_view op, T a, T b) {
  if (b == 0 ||
      (std::is_signed_v<T> && b == static_cast<T>(-1) && a == std::numeric_limits<T>::min())) {
    return std::nullopt;
  }
  if (op == "ceil_div") {
    const bool is_short = a % b != 0 && (a > 0) == (b > 0);
    return is_short ? a / b + 1 : a / b;
  }
  return op == "/" ? a / b : a % b;
}

template <std::integral T>
Result computed(std::string_view op, T a, T b) {
  T result = 0;
  const auto unless = [&](bool overflows) {
    return overflows && std::is_signed_v<T> ? Result() : result;
  };
  if (op == "+") {
    return unless(__builtin_add_overflow(a, b, &result));
  }
  if (op == "-") {
    return unless(__builtin_sub_overflow(a, b, &result));
  }
  if (op == "*") {
    return unless(__builtin_mul_overflow(a, b, &result));
  }
  if (op == "/" || op == "%" || op == "ceil_div") {
    return divided(op, a, b);
  }
  if (op == "&" || op == "|") {
    return op == "&" ? a & b : a | b;
  }
  return op == "^" ? a ^ b : compared(op, a, b);
}

template <class A, class B>
Result shifted(bool is_left, A a, B amount) {
  if constexpr (std::integral<A> && std::integral<B>) {
    if (static_cast<std::uint64_t>(amount) < 8 * sizeof(a)) {
      return is_left ? a << amount : a >> amount;
    }
  }
  return std::nullopt;
}

template <class To, class From>
Result converted(From value) {
  if constexpr (std::floating_point<From> && std::integral<To> && !std::same_as<To, bool>) {
    const long double whole = std::trunc(value);
    if (whole < std::numeric_limits<To>::min() || whole > std::numeric_limits<To>::max()) {
      return std::nullopt;
    }
  }
  return static_cast<To>(value);
}

}  // namespace

Result host_binary(std::string_view op, HostNumber a, HostNumber b) {
  const auto apply = [&](auto left, auto right) {
    using Common = decltype(left + right);
    return op == "<<" || op == ">>"
               ? shifted(op == "<<", +left, +right)
               : computed(op, static_cast<Common>(left), static_cast<Common>(right));
  };
  return std::visit(apply, a, b);
}

Result host_unary(std::string_view op, HostNumber a) {
  const auto apply = [&](auto narrow) -> Result {
    using T = decltype(+narrow);
    const T value = +narrow;
    if constexpr (std::floating_point<T>) {
      const T result = op == "-" ? -value : std::abs(value);
      return op == "~" ? Result() : result;
    } else if (op == "~") {
      return ~value;
    } else {
      return op == "abs" && value > 0 ? value : computed<T>("-", 0, value);
    }
  };
  return std::visit(apply, a);
}

Result host_cast(HostNumber like, HostNumber a) {
  return std::visit([](auto to, auto value) { return converted<decltype(to)>(value); }, like, a);
}

HostNumber host_select(bool condition, HostNumber a, HostNumber b) {
  const auto pick = [&](auto left, auto right) -> HostNumber {
    using Common = std::common_type_t<decltype(left), decltype(right)>;
    return condition ? static_cast<Common>(left) : static_cast<Common>(right);
  };
  return std::visit(pick, a, b);
}

}  // namespace warpsmith::test
