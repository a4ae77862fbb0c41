// Scalar and packed arithmetic on f16 and bf16, computed in doubles and rounded once.
#include <cmath>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/arithmetic/float_modifiers.hpp"

namespace warpsmith::interp {
namespace {

// What a tensor copy writes for an element that is out of bounds.
constexpr Bits out_of_bounds_nan = 0x7FF7;

double sum_rounded_to_odd(double a, double b) {
  const double sum = a + b;
  const double b_share = sum - a;
  const double error = (a - (sum - b_share)) + (b - b_share);
  return rounded_to_odd(sum, error);
}

template <class F>
Action for_each_half(Decoder& in, Type type, F function) {
  return is_pair(type) ? operation(in, type, on_both_halves(function))
                       : operation(in, type, function);
}

// Wraps a function of doubles as a function of raw bits, with one argument for each of `Operands`.
template <class... Operands, class F>
auto on_bits(FloatWriter writer, F function) {
  return [=](Operands... x) {
    const FloatFormat& format = writer.format;
    return writer.write(function(format.value(writer.flushes ? format.flushed(x) : x)...));
  };
}

// The product of two halves is exact in a double.
Action fused_multiply_add(Decoder& in, Type type, FloatWriter writer) {
  writer.rectifies = in.take("relu");
  const auto fused = on_bits<Bits, Bits, Bits>(
      writer, [](double a, double b, double c) { return sum_rounded_to_odd(a * b, c); });
  return for_each_half(in, type, [fused, checks_bounds = in.take("oob")](Bits a, Bits b, Bits c) {
    const bool is_outside =
        extended(a, b16) == out_of_bounds_nan || extended(b, b16) == out_of_bounds_nan;
    return checks_bounds && is_outside ? 0 : fused(a, b, c);
  });
}

using Unary = double (*)(double);
using Binary = double (*)(double, double);

Unary unary_function(Decoder& in) {
  if (in.opcode() == "neg") {
    return [](double a) {
      return -a;
    };
  }
  if (in.opcode() == "abs") {
    return [](double a) {
      return std::abs(a);
    };
  }
  in.require_any({"approx"});
  if (in.opcode() == "ex2") {
    return [](double a) {
      return std::exp2(a);
    };
  }
  return [](double a) {
    return std::tanh(a);
  };
}

Binary binary_function(Decoder& in) {
  if (in.opcode() == "add") {
    return sum_rounded_to_odd;
  }
  if (in.opcode() == "sub") {
    return [](double a, double b) {
      return sum_rounded_to_odd(a, -b);
    };
  }
  if (in.opcode() == "mul") {
    return [](double a, double b) {
      return a * b;
    };
  }
  in.unsupported();
}

}  // namespace

Action half_arithmetic(Decoder& in, Type type) {
  const std::string_view op = in.opcode();
  FloatWriter writer = {format_of(type)};
  writer.flushes = in.take("ftz");
  if (op == "neg" || op == "abs" || op == "ex2" || op == "tanh") {
    return for_each_half(in, type, on_bits<Bits>(writer, unary_function(in)));
  }
  in.take("rn");
  writer.saturates = in.take("sat");
  if (op == "fma") {
    return fused_multiply_add(in, type, writer);
  }
  return for_each_half(in, type, on_bits<Bits, Bits>(writer, binary_function(in)));
}

}  // namespace warpsmith::interp
