// Conversions between numeric types.
#include <algorithm>
#include <cmath>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/arithmetic/float_modifiers.hpp"

namespace warpsmith::interp {
namespace {

using Width = Decoder::Width;
using ToIntegral = double (*)(double);

bool is_scalar_number(Type type) {
  return is_integer(type) || (is_float(type) && !is_pair(type));
}

bool is_negative(Bits value, Type type) {
  return is_signed(type) && static_cast<std::int64_t>(value) < 0;
}

// Both limits are extended to 64 bits.
Bits greatest_of(Type type) {
  return low_bits(is_signed(type) ? width_of(type) - 1 : width_of(type));
}

Bits least_of(Type type) {
  return is_signed(type) ? ~greatest_of(type) : 0;
}

// Either register may be wider than its type.
template <class F>
Action conversion(Decoder& in, Type to, Type from, F function) {
  const Slot d = in.destination(to, Width::at_least);
  return for_lanes(function, d, in.source(from, Width::at_least));
}

// The first source goes to the high half of the result.
Action pair_from_singles(Decoder& in, Type to, FloatWriter writer) {
  const Slot d = in.destination(to, Width::at_least);
  const Slot a = in.source(f32);
  const auto convert = [writer, shift = width_of(to) / 2](Bits high, Bits low) {
    return writer.write(f32_format.value(high)) << shift | writer.write(f32_format.value(low));
  };
  return for_lanes(convert, d, a, in.source(f32));
}

// Null if there is no such modifier.
ToIntegral take_integral_rounding(Decoder& in) {
  static const std::map<std::string_view, ToIntegral> functions = {
      {"", nullptr},
      {"rni", [](double a) { return std::nearbyint(a); }},
      {"rzi", [](double a) { return std::trunc(a); }},
      {"rmi", [](double a) { return std::floor(a); }},
      {"rpi", [](double a) { return std::ceil(a); }}};
  return functions.at(in.take_any({"rni", "rzi", "rmi", "rpi"}));
}

Rounding require_rounding(Decoder& in) {
  const std::optional<Rounding> rounding = take_rounding(in);
  if (!rounding) {
    in.unsupported();
  }
  return *rounding;
}

Action integer_to_integer(Decoder& in, Type to, Type from) {
  if (!in.take("sat")) {
    return conversion(in, to, from, [=](Bits a) { return extended(extended(a, from), to); });
  }
  return conversion(in, to, from, [=](Bits a) {
    const Bits value = extended(a, from);
    if (!is_negative(value, from)) {
      return std::min(value, greatest_of(to));
    }
    return is_signed(to) ? std::max(value, least_of(to)) : 0;
  });
}

Action integer_to_float(Decoder& in, Type to, Type from) {
  const FloatWriter writer = {format_of(to), require_rounding(in), to == f32 && in.take("ftz"),
                              in.take("sat")};
  return conversion(in, to, from, [=](Bits a) {
    const Bits value = extended(a, from);
    const bool has_sign = is_negative(value, from);
    return writer.write_integer(has_sign, has_sign ? -value : value);
  });
}

Action float_to_integer(Decoder& in, Type to, Type from) {
  const ToIntegral to_integral = take_integral_rounding(in);
  if (to_integral == nullptr) {
    in.unsupported();
  }
  in.take("sat");  // These conversions always saturate.
  const bool flushes = from == f32 && in.take("ftz");
  // The GPU converts a NaN to 0. From f64 or to a 64-bit integer, it sets only the top bit instead.
  const bool marks_nan = from == f64 || size_of(to) == 8;
  const Bits for_nan = marks_nan ? extended(Bits{1} << (width_of(to) - 1), to) : 0;
  const double limit = std::ldexp(is_signed(to) ? 0.5 : 1.0, static_cast<int>(width_of(to)));
  const double floor = is_signed(to) ? -limit : 0;
  return conversion(in, to, from, [=, format = format_of(from)](Bits a) {
    const double value = to_integral(format.value(flushes ? format.flushed(a) : a));
    if (std::isnan(value)) {
      return for_nan;
    }
    if (value >= limit) {
      return greatest_of(to);
    }
    return value < 0 ? static_cast<Bits>(static_cast<std::int64_t>(std::max(value, floor)))
                     : static_cast<Bits>(value);
  });
}

// To or from f64, a NaN becomes quiet and keeps its sign and the top of its payload.
Bits converted_nan(Bits nan, FloatFormat to, FloatFormat from) {
  const Bits payload = nan << (64 - from.fraction_bits) >> (64 - to.fraction_bits);
  return (from.sign(nan) != 0 ? to.sign_bit() : 0) | to.infinity() | to.quiet_bit() | payload;
}

// The GPU flushes an f32 operand with an arithmetic instruction, which also makes a NaN canonical.
Bits flushed_single(Bits bits) {
  return f32_format.is_nan(bits) ? f32_format.canonical_nan() : f32_format.flushed(bits);
}

Action float_to_float(Decoder& in, Type to, Type from) {
  const ToIntegral to_integral = to == from ? take_integral_rounding(in) : nullptr;
  const bool flushes = (to == f32 || from == f32) && in.take("ftz");
  FloatWriter writer = {format_of(to), take_rounding(in).value_or(Rounding::nearest_even)};
  writer.flushes = flushes && to == f32;
  writer.saturates = in.take("sat");
  writer.rectifies = from == f32 && in.take("relu");
  writer.stays_finite = from == f32 && in.take("satfinite");
  if (is_pair(to)) {
    return pair_from_singles(in, to, writer);
  }
  // When converting to f16, the GPU does not even flush the operand.
  const bool flushes_operand = flushes && from == f32 && to != f16;
  const bool is_plain = to_integral == nullptr && !flushes && !writer.saturates;
  if (is_plain && size_of(to) >= 4 && (from == to || (from == bf16 && to == f32))) {
    // These only move bits, so even a NaN stays as it is.
    const unsigned shift = width_of(to) - width_of(from);
    return conversion(in, to, from, [=](Bits a) { return extended(a, from) << shift; });
  }
  const bool keeps_payload = (to == f64 || from == f64) && !writer.saturates;
  return conversion(in, to, from, [=, format = format_of(from)](Bits a) {
    const Bits operand = flushes_operand ? flushed_single(a) : a;
    if (keeps_payload && format.is_nan(operand)) {
      return converted_nan(operand, writer.format, format);
    }
    const double value = format.value(operand);
    return writer.write(to_integral != nullptr ? to_integral(value) : value);
  });
}

// A tf32 is the top 19 bits of an f32.
Action to_tf32(Decoder& in) {
  constexpr unsigned unused = f32_format.fraction_bits - tf32_format.fraction_bits;
  in.require_any({"f32"});
  if (!in.take("rna")) {
    FloatWriter writer = {tf32_format, require_rounding(in)};
    writer.rectifies = in.take("relu");
    writer.stays_finite = in.take("satfinite");
    return conversion(in, b32, f32,
                      [=](Bits a) { return writer.write(f32_format.value(a)) << unused; });
  }
  // The GPU does this on the raw bits, so a NaN loses the low part of its payload, and `.satfinite`
  // steps down from a NaN as it does from an infinity.
  return conversion(in, b32, f32, [stays_finite = in.take("satfinite")](Bits a) {
    const Bits half_unit = f32_format.is_nan(a) ? 0 : Bits{1} << (unused - 1);
    const Bits size = (f32_format.magnitude(a) + half_unit) >> unused;
    const bool steps_down = stays_finite && size > tf32_format.greatest();
    return f32_format.sign(a) | (steps_down ? size - 1 : size) << unused;
  });
}

// From the low end, the result holds b, a, and as much of c as fits.
Action clamp_and_pack(Decoder& in) {
  in.require_any({"sat"});
  in.require_any({"s32"});
  const std::string_view name = in.require_any({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const bool has_third = !name.ends_with("16");
  const SmallInteger field = {has_third ? static_cast<unsigned>(name[1] - '0') : 16U,
                              name[0] == 's'};
  if (has_third) {
    in.require_any({"b32"});
  }
  const Slot d = in.destination(u32, Width::at_least);
  const Slot a = in.source(s32, Width::at_least);
  const Slot b = in.source(s32, Width::at_least);
  const Slot c = has_third ? in.source(b32, Width::at_least) : Slot::zero;
  const auto append = [=](Bits packed, Bits value) {
    const auto clamped = field.clamped<std::int64_t>(static_cast<std::int32_t>(value));
    return packed << field.width | (static_cast<Bits>(clamped) & low_bits(field.width));
  };
  return for_lanes([=](Bits x, Bits y, Bits z) { return extended(append(append(z, x), y), u32); },
                   d, a, b, c);
}

Action decode_cvt(Decoder& in) {
  if (in.take("pack")) {
    return clamp_and_pack(in);
  }
  if (in.take("tf32")) {
    return to_tf32(in);
  }
  if (in.take("rs")) {
    return stochastic_conversion(in);
  }
  if (has_narrow_pair(in)) {
    return narrow_conversion(in);
  }
  const Type to = in.take_type([](Type t) { return is_integer(t) || is_float(t); });
  const Type from = in.take_type(is_scalar_number);
  if (is_pair(to) && from != f32) {
    in.unsupported();
  }
  if (is_float(from)) {
    return is_float(to) ? float_to_float(in, to, from) : float_to_integer(in, to, from);
  }
  return is_float(to) ? integer_to_float(in, to, from) : integer_to_integer(in, to, from);
}

}  // namespace

void add_conversions(DecoderTable& table) {
  table["cvt"] = decode_cvt;
  add_moves(table);
}

}  // namespace warpsmith::interp
