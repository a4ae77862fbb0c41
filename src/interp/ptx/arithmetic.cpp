// Integer, logic and float arithmetic, and comparisons.
#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "interp/ptx/lanes.hpp"
#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

using Bits = std::uint64_t;
__extension__ using Wide = __int128;  // Holds any integer operand, signed or not, by its value.
__extension__ using UnsignedWide = unsigned __int128;

Wide value_of(Bits bits, Type type) {
  const Bits value = extended(bits, type);
  return is_signed(type) ? Wide{static_cast<std::int64_t>(value)} : Wide{value};
}

template <class F>
Action integer_unary(Decoder& in, Type type, F function) {
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  return for_lanes([=](Bits x) { return static_cast<Bits>(function(value_of(x, type))); }, d, a);
}

template <class F>
Action integer_binary(Decoder& in, Type type, Type second_type, F function) {
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(second_type);
  const auto apply = [=](Bits x, Bits y) {
    return static_cast<Bits>(function(value_of(x, type), value_of(y, second_type)));
  };
  return for_lanes(apply, d, a, b);
}

// mul and mad. A mul adds zero.
Action integer_product(Decoder& in, Type type) {
  const std::string_view part = in.require_any({"lo", "hi", "wide"});
  if (part == "wide" && size_of(type) == 8) {
    in.unsupported();
  }
  const Type result = part == "wide" ? bits_type(2 * size_of(type)) : type;
  const unsigned shift = part == "hi" ? 8 * size_of(type) : 0;
  const Slot d = in.destination(result);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Slot c = in.opcode() == "mad" ? in.source(result) : Slot::zero;
  const auto apply = [=](Bits x, Bits y, Bits z) {
    const UnsignedWide product =
        static_cast<UnsignedWide>(value_of(x, type)) * static_cast<UnsignedWide>(value_of(y, type));
    return static_cast<Bits>(product >> shift) + z;
  };
  return for_lanes(apply, d, a, b, c);
}

Action integer_sum(Decoder& in, Type type) {
  const bool saturates = type == s32 && in.take("sat");
  const int sign = in.opcode() == "add" ? 1 : -1;
  return integer_binary(in, type, type, [=](Wide a, Wide b) {
    using Limits = std::numeric_limits<std::int32_t>;
    const Wide sum = a + sign * b;
    return saturates ? std::clamp<Wide>(sum, Limits::min(), Limits::max()) : sum;
  });
}

// PTX leaves a division by zero to the machine. Here every bit of the result is set.
Action integer_arithmetic(Decoder& in, Type type) {
  const std::string_view op = in.opcode();
  if (op == "add" || op == "sub") {
    return integer_sum(in, type);
  }
  if (op == "mul" || op == "mad") {
    return integer_product(in, type);
  }
  if (op == "div") {
    return integer_binary(in, type, type, [](Wide a, Wide b) { return b == 0 ? -1 : a / b; });
  }
  if (op == "rem") {
    return integer_binary(in, type, type, [](Wide a, Wide b) { return b == 0 ? -1 : a % b; });
  }
  if (op == "min" || op == "max") {
    return integer_binary(in, type, type, [is_min = op == "min"](Wide a, Wide b) {
      return (a < b) == is_min ? a : b;
    });
  }
  if (op == "neg" || op == "abs") {
    return integer_unary(in, type,
                         [is_neg = op == "neg"](Wide a) { return is_neg || a < 0 ? -a : a; });
  }
  in.unsupported();
}

// `.ftz` rounds to 24 bits as if there were no least exponent, and then flushes. So a result that
// IEEE rounds up to the least normal number may be zero.
float flushed_before_denormal_rounding(double exact) {
  constexpr float least = std::numeric_limits<float>::min();
  const auto doubled = static_cast<float>(2 * exact);
  return std::copysign(std::abs(doubled) < 2 * least ? 0 : least, doubled);
}

// `function` takes three floats or three doubles. Those that the instruction lacks are zero.
template <class F>
Action float_operation(Decoder& in, Type type, int operand_count, F function) {
  const std::string_view rounding = in.take_any({"rn", "rz", "rm", "rp"});
  in.take_any({"approx", "full"});  // The exact result is within any approximation's bound.
  const bool flushes = type == f32 && in.take("ftz");
  const FloatMode mode = {flushes, type == f32 && in.take("sat")};
  const Slot d = in.destination(type);
  std::array sources = {Slot::zero, Slot::zero, Slot::zero};
  for (int i = 0; i < operand_count; ++i) {
    sources.at(i) = in.source(type);
  }
  const auto apply = [=](Bits a, Bits b, Bits c) {
    const auto in_double = [&](auto read) {
      return function(double{read(a)}, double{read(b)}, double{read(c)});
    };
    if (type == f64) {
      return FloatMode::write(in_double([&](Bits bits) { return mode.read<double>(bits); }));
    }
    const auto read = [&](Bits bits) {
      return mode.read<float>(bits);
    };
    const auto result = static_cast<float>(function(read(a), read(b), read(c)));
    const bool is_borderline = flushes && std::abs(result) == std::numeric_limits<float>::min();
    return mode.write(is_borderline ? flushed_before_denormal_rounding(in_double(read)) : result);
  };
  return with_rounding(rounding, for_lanes(apply, d, sources[0], sources[1], sources[2]));
}

// A NaN loses unless `.NaN` is given, and -0 is less than +0.
Action float_extremum(Decoder& in, Type type) {
  const bool is_min = in.opcode() == "min";
  const bool keeps_nan = in.take("NaN");
  return float_operation(in, type, 2, [=](auto a, auto b, auto /*c*/) {
    if (std::isnan(a) || std::isnan(b)) {
      return std::isnan(a) == keeps_nan ? a : b;
    }
    const bool is_less = a < b || (a == b && std::signbit(a));
    return is_less == is_min ? a : b;
  });
}

// One generic lambda, as a function of floats and as a function of doubles.
class FloatFunction {
 public:
  template <class F>
  FloatFunction(int operand_count, F function)
      : operand_count(operand_count), single_(function), double_(function) {}

  float operator()(float a, float b, float c) const { return single_(a, b, c); }
  double operator()(double a, double b, double c) const { return double_(a, b, c); }

  int operand_count;

 private:
  float (*single_)(float, float, float);
  double (*double_)(double, double, double);
};

Action float_arithmetic(Decoder& in, Type type) {
  static const std::map<std::string_view, FloatFunction> functions = {
      {"add", {2, [](auto a, auto b, auto) { return a + b; }}},
      {"sub", {2, [](auto a, auto b, auto) { return a - b; }}},
      {"mul", {2, [](auto a, auto b, auto) { return a * b; }}},
      {"div", {2, [](auto a, auto b, auto) { return a / b; }}},
      {"fma", {3, [](auto a, auto b, auto c) { return std::fma(a, b, c); }}},
      {"mad", {3, [](auto a, auto b, auto c) { return std::fma(a, b, c); }}},
      {"neg", {1, [](auto a, auto, auto) { return -a; }}},
      {"abs", {1, [](auto a, auto, auto) { return std::abs(a); }}},
      {"rcp", {1, [](auto a, auto, auto) { return 1 / a; }}},
      {"sqrt", {1, [](auto a, auto, auto) { return std::sqrt(a); }}},
      {"rsqrt", {1, [](auto a, auto, auto) { return 1 / std::sqrt(a); }}},
      {"ex2", {1, [](auto a, auto, auto) { return std::exp2(a); }}},
      {"lg2", {1, [](auto a, auto, auto) { return std::log2(a); }}}};
  if (in.opcode() == "min" || in.opcode() == "max") {
    return float_extremum(in, type);
  }
  const auto found = functions.find(in.opcode());
  if (found == functions.end()) {
    in.unsupported();
  }
  return float_operation(in, type, found->second.operand_count, found->second);
}

Action decode_arithmetic(Decoder& in) {
  const Type type = in.take_type(is_word);
  return is_float(type) ? float_arithmetic(in, type) : integer_arithmetic(in, type);
}

Action decode_logic(Decoder& in) {
  const Type type = in.take_type([](Type t) { return t == pred || (is_bits(t) && is_word(t)); });
  if (in.opcode() == "not") {
    return integer_unary(in, type, std::bit_not<>());
  }
  if (in.opcode() == "and") {
    return integer_binary(in, type, type, std::bit_and<>());
  }
  return in.opcode() == "or" ? integer_binary(in, type, type, std::bit_or<>())
                             : integer_binary(in, type, type, std::bit_xor<>());
}

// An amount past the width shifts everything out.
Action decode_shift(Decoder& in) {
  const Type type = in.take_type([](Type t) { return is_word(t) && !is_float(t); });
  return integer_binary(in, type, u32, [is_left = in.opcode() == "shl"](Wide a, Wide amount) {
    const auto bits = static_cast<unsigned>(std::min<Wide>(amount, 64));
    return is_left ? static_cast<Wide>(static_cast<UnsignedWide>(a) << bits) : a >> bits;
  });
}

// A comparison is the set of orderings for which it holds.
constexpr unsigned less = 1;
constexpr unsigned equal = 2;
constexpr unsigned greater = 4;
constexpr unsigned unordered = 8;

unsigned take_comparison(Decoder& in) {
  constexpr std::array<std::pair<std::string_view, unsigned>, 18> comparisons = {{
      {"eq", equal},
      {"ne", less | greater},
      {"lt", less},
      {"le", less | equal},
      {"gt", greater},
      {"ge", greater | equal},
      {"lo", less},
      {"ls", less | equal},
      {"hi", greater},
      {"hs", greater | equal},
      {"equ", unordered | equal},
      {"neu", unordered | less | greater},
      {"ltu", unordered | less},
      {"leu", unordered | less | equal},
      {"gtu", unordered | greater},
      {"geu", unordered | greater | equal},
      {"num", less | equal | greater},
      {"nan", unordered},
  }};
  for (const auto& [name, orderings] : comparisons) {
    if (in.take(name)) {
      return orderings;
    }
  }
  in.unsupported();
}

template <class T>
unsigned ordering(T a, T b) {
  if (a == b) {
    return equal;
  }
  if (a < b) {
    return less;
  }
  return a > b ? greater : unordered;
}

unsigned ordering(Bits a, Bits b, Type type, FloatMode mode) {
  if (type == f32) {
    return ordering(mode.read<float>(a), mode.read<float>(b));
  }
  return type == f64 ? ordering(mode.read<double>(a), mode.read<double>(b))
                     : ordering(value_of(a, type), value_of(b, type));
}

Action decode_setp(Decoder& in) {
  const Type type = in.take_type(is_word);
  const unsigned wanted = take_comparison(in);
  const FloatMode mode = {type == f32 && in.take("ftz")};
  const std::string_view combination = in.take_any({"and", "or", "xor"});
  const std::pair<Slot, Slot> results = in.destination_pair(pred);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Predicate c = combination.empty() ? Predicate{} : in.predicate();
  const auto combine = [is_or = combination == "or", is_xor = combination == "xor"](bool x,
                                                                                    bool y) {
    if (is_xor) {
      return x != y;
    }
    return is_or ? x || y : x && y;
  };
  return [=](Execution& execution) {
    const LaneMask others = execution.warp.lanes_where(c);
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const unsigned found = ordering(execution.row(a)[lane], execution.row(b)[lane], type, mode);
      const bool holds = (found & wanted) != 0;
      const bool other = (others & lane_bit(lane)) != 0;
      execution.row(results.first)[lane] = combine(holds, other) ? 1 : 0;
      execution.row(results.second)[lane] = combine(!holds, other) ? 1 : 0;
    });
  };
}

Action decode_selp(Decoder& in) {
  const Type type = in.take_type(is_word);
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Slot c = in.source(pred);
  return for_lanes([](Bits x, Bits y, Bits z) { return (z & 1U) != 0 ? x : y; }, d, a, b, c);
}

}  // namespace

void add_arithmetic(DecoderTable& table) {
  for (const char* opcode : {"add", "sub", "mul", "mad", "fma", "div", "rem", "min", "max", "neg",
                             "abs", "rcp", "sqrt", "rsqrt", "ex2", "lg2"}) {
    table[opcode] = decode_arithmetic;
  }
  for (const char* opcode : {"and", "or", "xor", "not"}) {
    table[opcode] = decode_logic;
  }
  table["shl"] = decode_shift;
  table["shr"] = decode_shift;
  table["setp"] = decode_setp;
  table["selp"] = decode_selp;
}

}  // namespace warpsmith::interp
