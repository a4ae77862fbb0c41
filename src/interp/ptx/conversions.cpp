// Moves, and conversions of numbers and addresses.
#include <algorithm>

#include <fmt/core.h>

#include "interp/ptx/lanes.hpp"
#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

using Bits = std::uint64_t;
using Width = Decoder::Width;

Type part_type(Decoder& in, Type whole) {
  const std::size_t count = in.next_vector_size();
  if ((count != 1 && count != 2 && count != 4) || std::cmp_less(size_of(whole), count)) {
    in.unsupported(fmt::format("a vector of {}", count));
  }
  return bits_type(size_of(whole) / static_cast<int>(count));
}

Action unpack(Decoder& in, Type type) {
  const Type part = part_type(in, type);
  const std::vector<Slot> parts = in.destinations(part, in.next_vector_size());
  return [parts, part, whole = in.source(type)](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Bits value = execution.row(whole)[lane];
      for (std::size_t i = 0; i < parts.size(); ++i) {
        execution.row(parts[i])[lane] = value >> (i * 8 * size_of(part));
      }
    });
  };
}

Action pack(Decoder& in, Type type, Slot whole) {
  const Type part = part_type(in, type);
  return [parts = in.sources(part, in.next_vector_size()), part, whole](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      Bits value = 0;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        value |= extended(execution.row(parts[i])[lane], part) << (i * 8 * size_of(part));
      }
      execution.row(whole)[lane] = value;
    });
  };
}

Action decode_mov(Decoder& in) {
  const Type type = in.take_type([](Type t) { return t == pred || is_word(t); });
  if (in.next_is_vector()) {
    return unpack(in, type);
  }
  const Slot d = in.destination(type);
  if (in.next_is_vector()) {
    return pack(in, type, d);
  }
  const auto [a, offset] = in.source_with_offset(type);
  return for_lanes([offset = static_cast<Bits>(offset)](Bits x) { return x + offset; }, d, a);
}

// A long double holds every integer and float operand exactly, so each conversion rounds once.
long double read_number(Bits bits, Type type, FloatMode mode) {
  if (type == f32) {
    return mode.read<float>(bits);
  }
  if (is_float(type)) {
    return decode_float(type, bits);
  }
  const Bits value = extended(bits, type);
  return is_signed(type) ? static_cast<long double>(static_cast<std::int64_t>(value))
                         : static_cast<long double>(value);
}

// The card turns a NaN into 0, except from f64 or into 64 bits, where it sets the top bit alone.
Bits to_integer(long double value, Type to, Type from) {
  const int bits = 8 * size_of(to);
  if (std::isnan(value)) {
    return from == f64 || bits == 64 ? extended(Bits{1} << (bits - 1), to) : 0;
  }
  const long double limit = std::ldexp(1.0L, is_signed(to) ? bits - 1 : bits);
  value = std::clamp(value, is_signed(to) ? -limit : 0, limit - 1);
  return value < 0 ? static_cast<Bits>(static_cast<std::int64_t>(value)) : static_cast<Bits>(value);
}

Bits to_float(long double value, Type to, FloatMode mode) {
  if (to == f32) {
    return mode.write(static_cast<float>(value));
  }
  return to == f64 ? FloatMode::write(static_cast<double>(value))
                   : encode_float(to, static_cast<double>(value));
}

long double rectified(long double value, bool has_relu) {
  return has_relu && value <= 0 ? 0 : value;
}

Action convert_pair(Decoder& in, Type packed, bool has_relu) {
  in.require_any({"rn"});
  const Slot d = in.destination(packed);
  const Slot high = in.source(f32);
  const Slot low = in.source(f32);
  const auto narrow = [=](Bits bits) {
    return to_float(rectified(read_number(bits, f32, {}), has_relu), packed == f16x2 ? f16 : bf16,
                    {});
  };
  return for_lanes([=](Bits a, Bits b) { return narrow(a) << 16U | narrow(b); }, d, high, low);
}

Action decode_cvt(Decoder& in) {
  const auto is_number = [](Type t) {
    return is_integer(t) || is_float(t);
  };
  const Type to = in.take_type(is_number);
  const Type from = in.take_type([](Type t) { return is_integer(t) || (t >= f16 && t <= f64); });
  const bool has_relu = in.take("relu");
  if (to == f16x2 || to == bf16x2) {
    return convert_pair(in, to, has_relu);
  }
  const bool is_to_half = to == f16 || to == bf16;
  const std::string_view integral = is_float(from) ? in.take_any({"rni", "rzi", "rmi", "rpi"}) : "";
  const std::string_view rounding =
      is_to_half ? in.take_any({"rn"}) : in.take_any({"rn", "rz", "rm", "rp"});
  const bool flushes = in.take("ftz");
  const FloatMode mode = {flushes, (to == f32 || is_integer(to)) && in.take("sat")};
  const Slot d = in.destination(to, Width::at_least);
  const Slot a = in.source(from, Width::at_least);
  if (is_integer(to) && is_integer(from) && !mode.saturates) {
    return for_lanes([=](Bits x) { return extended(extended(x, from), to); }, d, a);
  }
  if (from == bf16 && to == f32 && !flushes && !mode.saturates) {
    return for_lanes([](Bits x) { return x << 16U; }, d, a);  // Even a NaN keeps its bits.
  }
  const auto convert = [=, is_integral = !integral.empty()](Bits x) {
    long double value = rectified(read_number(x, from, mode), has_relu);
    value = is_integral ? std::nearbyint(value) : value;
    return is_float(to) ? to_float(value, to, mode) : to_integer(value, to, from);
  };
  return with_rounding(integral.empty() ? rounding : integral, for_lanes(convert, d, a));
}

Action decode_cvta(Decoder& in) {
  const bool is_to_space = in.take("to");
  const Space space = in.take_space().space;
  in.require_any({"u64"});
  if (space == Space::generic) {
    in.unsupported();
  }
  const Slot d = in.destination(u64);
  const std::pair<Slot, std::int64_t> a = in.source_with_offset(u64);
  const auto convert = [=](Bits x) {
    const Bits address = x + static_cast<Bits>(a.second);
    if (space == Space::global) {
      return address;
    }
    const Bits window = space == Space::shared ? shared_window : param_window;
    return (is_to_space ? 0 : window) + address % window_size;
  };
  return for_lanes(convert, d, a.first);
}

Action decode_mapa(Decoder& in) {
  in.take("shared::cluster");
  const Type type = in.take_type([](Type t) { return t == u32 || t == u64; });
  const Slot d = in.destination(type);
  const std::pair<Slot, std::int64_t> a = in.source_with_offset(type);
  const auto map = [offset = static_cast<Bits>(a.second)](Bits address, Bits rank) {
    const auto top_byte = static_cast<std::uint32_t>(std::min<Bits>(extended(rank, u32), 255));
    return address / window_size * window_size + shared_address(top_byte, address + offset);
  };
  return for_lanes(map, d, a.first, in.source(u32));
}

}  // namespace

void add_conversions(DecoderTable& table) {
  table["mov"] = decode_mov;
  table["cvt"] = decode_cvt;
  table["cvta"] = decode_cvta;
  table["mapa"] = decode_mapa;
}

}  // namespace warpsmith::interp
