// Conversions of pairs to and from fp8, fp6, fp4 and ue8m0, and stochastic rounding.
#include <array>
#include <cmath>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/arithmetic/float_modifiers.hpp"

namespace warpsmith::interp {
namespace {

// Two floats in one register.
struct FloatPair {
  std::string_view name;
  FloatFormat format;
  Type held_in;

  unsigned shift() const { return width_of(held_in) / 2; }
  double low(Bits bits) const { return format.value(bits); }
  double high(Bits bits) const { return format.value(bits >> shift()); }
};

constexpr std::array<FloatPair, 8> float_pairs = {{{"f16x2", f16_format, f16x2},
                                                   {"bf16x2", bf16_format, bf16x2},
                                                   {"e4m3x2", e4m3_format, b16},
                                                   {"e5m2x2", e5m2_format, b16},
                                                   {"e2m3x2", e2m3_format, b16},
                                                   {"e3m2x2", e3m2_format, b16},
                                                   {"e2m1x2", e2m1_format, b8},
                                                   {"ue8m0x2", ue8m0_format, b16}}};

const FloatPair* pair_named(std::string_view name) {
  const auto* found = std::ranges::find(float_pairs, name, &FloatPair::name);
  return found == float_pairs.end() ? nullptr : found;
}

const FloatPair& take_pair(Decoder& in) {
  const FloatPair* pair =
      pair_named(in.take_if([](std::string_view name) { return pair_named(name) != nullptr; }));
  if (pair == nullptr) {
    in.unsupported();
  }
  return *pair;
}

// The sign is ignored, and a number that is too large becomes a NaN unless it stays finite.
Bits rounded_scale(double value, const FloatWriter& writer) {
  const FloatFormat& format = ue8m0_format;
  if (std::isnan(value)) {
    return format.canonical_nan();
  }
  const double size = std::clamp(std::abs(value), format.value(0), 2 * format.largest());
  const int exponent = std::ilogb(size);
  const bool rounds_up = writer.rounding == Rounding::up && size > std::ldexp(1, exponent);
  const int field = exponent + format.bias() + (rounds_up ? 1 : 0);
  return writer.stays_finite ? std::min<Bits>(field, format.greatest()) : field;
}

// Returns a function that rounds two numbers, the high one first, and packs them.
auto take_pair_writer(Decoder& in, const FloatPair& to) {
  FloatWriter writer = {to.format};
  if (to.format.is_scale()) {
    writer.rounding = in.require_any({"rz", "rp"}) == "rp" ? Rounding::up : Rounding::toward_zero;
  } else {
    in.require_any({"rn"});
  }
  writer.rectifies = in.take("relu");
  writer.stays_finite = in.take("satfinite");
  return [writer, shift = to.shift()](double high, double low) {
    const auto write = [&](double value) {
      return writer.format.is_scale() ? rounded_scale(value, writer) : writer.write(value);
    };
    return write(high) << shift | write(low);
  };
}

// Adds the random bits to the top of those that are lost, and rounds toward zero.
Bits rounded_stochastically(double value, Bits random, const FloatWriter& writer) {
  const FloatFormat& format = writer.format;
  const Bits truncated = writer.write(value);
  if (!std::isfinite(value) || (writer.rectifies && value < 0)) {
    return truncated;
  }
  const int count = static_cast<int>(f32_format.fraction_bits - format.fraction_bits);
  const double lost = std::ldexp(std::abs(value - format.value(truncated)),
                                 count - format.unpack(truncated).exponent);
  const bool carries = lost >= static_cast<double>((Bits{1} << count) - (random & low_bits(count)));
  const bool saturates = writer.stays_finite && format.magnitude(truncated) == format.greatest();
  return carries && !saturates ? truncated + 1 : truncated;
}

}  // namespace

bool has_narrow_pair(const Decoder& in) {
  return std::ranges::any_of(float_pairs, [&](const FloatPair& pair) {
    return pair.format.width() <= 8 && in.has(pair.name);
  });
}

Action narrow_conversion(Decoder& in) {
  const FloatPair& to = take_pair(in);
  const auto pack = take_pair_writer(in, to);
  const Slot d = in.destination(to.held_in, Decoder::Width::at_least);
  if (in.take("f32")) {
    const Slot a = in.source(f32);
    return for_lanes([=](Bits x, Bits y) { return pack(f32_format.value(x), f32_format.value(y)); },
                     d, a, in.source(f32));
  }
  const FloatPair& from = take_pair(in);
  const Slot a = in.source(from.held_in, Decoder::Width::at_least);
  if (!in.take("scaled::n2::ue8m0")) {
    return for_lanes([=](Bits x) { return pack(from.high(x), from.low(x)); }, d, a);
  }
  const auto scaled = [=](Bits x, Bits scales) {
    return pack(from.high(x) * ue8m0_format.value(scales >> 8U),
                from.low(x) * ue8m0_format.value(scales));
  };
  return for_lanes(scaled, d, a, in.source(b16));
}

// The manual does not say which random bits each element of a result of four takes.
Action stochastic_conversion(Decoder& in) {
  const FloatPair& to = take_pair(in);
  in.require_any({"f32"});
  FloatWriter writer = {to.format, Rounding::toward_zero};
  writer.rectifies = in.take("relu");
  writer.stays_finite = in.take("satfinite");
  const Slot d = in.destination(to.held_in, Decoder::Width::at_least);
  const Slot a = in.source(f32);
  const Slot b = in.source(f32);
  const auto convert = [=](Bits high, Bits low, Bits random) {
    return rounded_stochastically(f32_format.value(high), random >> 16U, writer) << 16U |
           rounded_stochastically(f32_format.value(low), random, writer);
  };
  return for_lanes(convert, d, a, b, in.source(b32));
}

}  // namespace warpsmith::interp
