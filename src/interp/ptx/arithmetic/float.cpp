// Arithmetic on f32 and f64, using the host's floating point.
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/arithmetic/float_modifiers.hpp"

namespace warpsmith::interp {
namespace {

Action with_host_rounding(Rounding rounding, Action action) {
  if (rounding == Rounding::nearest_even) {
    return action;
  }
  constexpr std::array modes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const int mode = modes.at(static_cast<std::size_t>(rounding));
  return [mode, action = std::move(action)](Execution& execution) {
    const int outer = std::fegetround();
    std::fesetround(mode);
    action(execution);
    std::fesetround(outer);
  };
}

float as_float(Bits bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

Bits float_bits(float value) {
  return std::isnan(value) ? f32_format.canonical_nan() : std::bit_cast<std::uint32_t>(value);
}

// In f64 a NaN operand passes through, made quiet. A new NaN has its sign set.
Bits double_nan(std::initializer_list<Bits> operands) {
  for (const Bits operand : operands) {
    if (f64_format.is_nan(operand)) {
      return operand | f64_format.quiet_bit();
    }
  }
  return 0xFFF8000000000000;
}

// `.ftz` rounds to 24 bits as if the exponent were unbounded, and then flushes. A result that IEEE
// rounds up to the smallest normal number may therefore be zero.
template <class F, class... Floats>
float flushed_result(F function, Floats... operands) {
  constexpr float least = std::numeric_limits<float>::min();
  const float result = function(operands...);
  if (std::abs(result) != least) {
    return std::abs(result) < least ? std::copysign(0.0F, result) : result;
  }
  const auto doubled = static_cast<float>(2 * function(double{operands}...));
  return std::copysign(std::abs(doubled) < 2 * least ? 0 : least, result);
}

// Wraps `function` as a function of raw bits that obeys `.ftz` and `.sat`.
template <class... Operands, class F>
auto with_modifiers(bool flushes, bool saturates, F function) {
  return [=](Operands... x) {
    const float result = flushes ? flushed_result(function, as_float(f32_format.flushed(x))...)
                                 : function(as_float(x)...);
    return float_bits(saturates ? static_cast<float>(saturated(result)) : result);
  };
}

// `function` takes floats or doubles, one for each of `Operands`.
template <class... Operands, class F>
Action single_operation(Decoder& in, F function) {
  const bool flushes = in.take("ftz");
  const bool saturates = in.take("sat");
  if (!flushes && !saturates) {
    return operation(in, f32, [=](Operands... x) { return float_bits(function(as_float(x)...)); });
  }
  return operation(in, f32, with_modifiers<Operands...>(flushes, saturates, function));
}

template <class... Operands, class F>
Action float_operation(Decoder& in, Type type, F function) {
  if (type == f32) {
    return single_operation<Operands...>(in, function);
  }
  return operation(in, f64, [=](Operands... x) {
    const double result = function(std::bit_cast<double>(x)...);
    return std::isnan(result) ? double_nan({x...}) : std::bit_cast<Bits>(result);
  });
}

Action rounded_arithmetic(Decoder& in, Type type) {
  const std::string_view op = in.opcode();
  if (op == "add") {
    return float_operation<Bits, Bits>(in, type, [](auto a, auto b) { return a + b; });
  }
  if (op == "sub") {
    return float_operation<Bits, Bits>(in, type, [](auto a, auto b) { return a - b; });
  }
  if (op == "mul") {
    return float_operation<Bits, Bits>(in, type, [](auto a, auto b) { return a * b; });
  }
  if (op == "div") {
    return float_operation<Bits, Bits>(in, type, [](auto a, auto b) { return a / b; });
  }
  if (op == "fma" || op == "mad") {
    return float_operation<Bits, Bits, Bits>(
        in, type, [](auto a, auto b, auto c) { return std::fma(a, b, c); });
  }
  if (op == "rcp") {
    if (type == f64) {
      in.take("ftz");  // ptxas accepts it, and assembles the same code.
    }
    return float_operation<Bits>(in, type, [](auto a) { return 1 / a; });
  }
  if (op == "sqrt") {
    return float_operation<Bits>(in, type, [](auto a) { return std::sqrt(a); });
  }
  in.unsupported();
}

// The operations that have packed and mixed forms. Only `fma` uses the third operand.
auto take_basic_operation(Decoder& in) {
  const auto function = [initial = in.opcode().front()](auto a, auto b, auto c) {
    switch (initial) {
      case 'a':
        return a + b;
      case 's':
        return a - b;
      case 'm':
        return a * b;
      default:
        return std::fma(a, b, c);
    }
  };
  return with_modifiers<Bits, Bits, Bits>(in.take("ftz"), in.take("sat"), function);
}

using Function = double (*)(double);

// The exact result is within any approximation's bound.
Function approximated_function(Decoder& in) {
  static const std::map<std::string_view, Function> functions = {
      {"rcp", [](double a) { return 1 / a; }},
      {"sqrt", [](double a) { return std::sqrt(a); }},
      {"rsqrt", [](double a) { return 1 / std::sqrt(a); }},
      {"ex2", [](double a) { return std::exp2(a); }},
      {"lg2", [](double a) { return std::log2(a); }},
      {"sin", [](double a) { return std::sin(a); }},
      {"cos", [](double a) { return std::cos(a); }},
      {"tanh", [](double a) { return std::tanh(a); }}};
  const auto found = functions.find(in.opcode());
  if (found == functions.end()) {
    in.unsupported();
  }
  return found->second;
}

// With `.ftz`, an f64 approximation reads and writes only the high 32 bits.
Bits on_high_word(Function function, Bits operand) {
  constexpr Bits high_word = ~low_bits(32);
  const double result = function(std::bit_cast<double>(f64_format.flushed(operand) & high_word));
  if (std::isnan(result)) {
    return f64_format.canonical_nan() & high_word;
  }
  return f64_format.flushed((std::bit_cast<Bits>(result) + (Bits{1} << 31U)) & high_word);
}

Action approximation(Decoder& in, Type type) {
  if (type == f32 && in.opcode() == "div") {
    // This multiplies by a reciprocal, which is flushed to zero for the largest divisors.
    return single_operation<Bits, Bits>(in, [](auto a, auto b) {
      return std::abs(b) > 0x1p126F ? a * std::copysign(decltype(b){0}, b) : a / b;
    });
  }
  const Function function = approximated_function(in);
  if (type == f64 && in.take("ftz")) {
    return operation(in, f64, [=](Bits a) { return on_high_word(function, a); });
  }
  return float_operation<Bits>(in, type,
                               [=](auto a) { return static_cast<decltype(a)>(function(a)); });
}

}  // namespace

Action f32x2_arithmetic(Decoder& in) {
  if (in.has("f16x2") || in.has("bf16x2")) {
    in.unsupported();
  }
  const auto on_both = [function = take_basic_operation(in)](Bits a, Bits b, Bits c) {
    return function(a >> 32U, b >> 32U, c >> 32U) << 32U | function(a, b, c);
  };
  const Slot d = in.destination(b64);
  const Slot a = in.source(b64);
  const Slot b = in.source(b64);
  const Slot c = in.opcode() == "fma" ? in.source(b64) : Slot::zero;
  return with_host_rounding(take_rounding(in).value_or(Rounding::nearest_even),
                            for_lanes(on_both, d, a, b, c));
}

Action mixed_arithmetic(Decoder& in, Type half) {
  const bool is_fma = in.opcode() == "fma";
  const auto widened = [format = format_of(half)](Bits a) {
    return float_bits(static_cast<float>(format.value(a)));
  };
  const auto mixed = [=, function = take_basic_operation(in)](Bits a, Bits b, Bits c) {
    return function(widened(a), is_fma ? widened(b) : b, c);
  };
  const Slot d = in.destination(f32);
  const Slot a = in.source(half);
  const Slot b = in.source(is_fma ? half : f32);
  const Slot c = is_fma ? in.source(f32) : Slot::zero;
  return with_host_rounding(take_rounding(in).value_or(Rounding::nearest_even),
                            for_lanes(mixed, d, a, b, c));
}

Action float_arithmetic(Decoder& in, Type type) {
  const std::string_view op = in.opcode();
  if (op == "copysign") {
    return operation(in, type, [format = format_of(type)](Bits a, Bits b) {
      return format.sign(a) | format.magnitude(b);
    });
  }
  // The GPU executes these two in its adder, so they treat a NaN as an addition does.
  if (op == "neg") {
    return float_operation<Bits>(in, type, [](auto a) { return -a; });
  }
  if (op == "abs") {
    return float_operation<Bits>(in, type, [](auto a) { return std::abs(a); });
  }
  if (in.take("approx")) {
    return approximation(in, type);
  }
  const bool is_full = op == "div" && in.take("full");
  const std::optional<Rounding> rounding = is_full ? std::nullopt : take_rounding(in);
  return with_host_rounding(rounding.value_or(Rounding::nearest_even),
                            rounded_arithmetic(in, type));
}

}  // namespace warpsmith::interp
