// Counts, finds, extracts and inserts bits.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {
namespace {

constexpr Bits not_found = 0xFFFFFFFF;

Type take_bits_type(Decoder& in) {
  return in.take_type([](Type t) { return t == b32 || t == b64; });
}

Type take_integer_type(Decoder& in) {
  return in.take_type([](Type t) { return is_integer(t) && size_of(t) >= 4; });
}

// The result has 32 bits, whatever the operand's width.
template <class F>
Action count_bits(Decoder& in, Type type, F count) {
  const Slot d = in.destination(u32);
  return for_lanes([=](Bits a) { return count(extended(a, type)); }, d, in.source(type));
}

Action decode_popc(Decoder& in) {
  return count_bits(in, take_bits_type(in), [](Bits a) { return std::popcount(a); });
}

Action decode_clz(Decoder& in) {
  const Type type = take_bits_type(in);
  return count_bits(in, type, [=](Bits a) { return width_of(type) - std::bit_width(a); });
}

Action decode_bfind(Decoder& in) {
  const Type type = take_integer_type(in);
  return count_bits(in, type, [type, from_top = in.take("shiftamt")](Bits a) {
    const bool is_negative = is_signed(type) && static_cast<std::int64_t>(a) < 0;
    const Bits length = std::bit_width(is_negative ? ~a : a);
    if (length == 0) {
      return not_found;
    }
    return from_top ? width_of(type) - length : length - 1;
  });
}

// The search includes `base`, and goes down if the offset is negative.
Bits nth_set_bit(Bits mask, Bits base, Bits offset_bits) {
  const std::int64_t offset = static_cast<std::int32_t>(offset_bits);
  auto place = static_cast<std::uint32_t>(base);
  if (offset == 0) {
    return place < 32 && ((mask >> place) & 1U) != 0 ? place : not_found;
  }
  std::int64_t remaining = std::abs(offset);
  for (; place < 32; place += offset > 0 ? 1 : -1) {
    remaining -= static_cast<std::int64_t>((mask >> place) & 1U);
    if (remaining == 0) {
      return place;
    }
  }
  return not_found;
}

Action decode_fns(Decoder& in) {
  in.require_any({"b32"});
  return operation(in, b32, nth_set_bit);
}

Action decode_brev(Decoder& in) {
  const Type type = take_bits_type(in);
  return operation(in, type, [width = width_of(type)](Bits a) {
    Bits reversed = 0;
    for (unsigned i = 0; i < width; ++i) {
      reversed = reversed << 1U | ((a >> i) & 1U);
    }
    return reversed;
  });
}

// Bits beyond the top of the value are copies of its sign, or zeros if it is unsigned.
Bits extracted(Bits bits, Type type, unsigned start, unsigned length) {
  const Bits value = extended(bits, type);
  if (!is_signed(type)) {
    return start < 64 ? (value >> start) & low_bits(length) : 0;
  }
  if (length == 0) {
    return 0;
  }
  const auto rest = static_cast<Bits>(static_cast<std::int64_t>(value) >> std::min(start, 63U));
  const unsigned spare = 64 - std::min(length, 64U);
  return static_cast<Bits>(static_cast<std::int64_t>(rest << spare) >> spare);
}

// The GPU reads 8 bits of a field's start and length, but all 32 for a 64-bit value.
unsigned field_bound(Bits bits, Type type) {
  return size_of(type) == 8 ? static_cast<std::uint32_t>(bits) : static_cast<std::uint8_t>(bits);
}

Action decode_bfe(Decoder& in) {
  const Type type = take_integer_type(in);
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(u32);
  const auto extract = [=](Bits value, Bits start, Bits length) {
    return extracted(value, type, field_bound(start, type), field_bound(length, type));
  };
  return for_lanes(extract, d, a, b, in.source(u32));
}

Action decode_bfi(Decoder& in) {
  const Type type = take_bits_type(in);
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Slot c = in.source(u32);
  const auto insert = [=](Bits field, Bits into, Bits start, Bits length) {
    const unsigned shift = field_bound(start, type);
    if (shift >= 64) {
      return into;
    }
    const Bits mask = low_bits(field_bound(length, type)) << shift;
    return (into & ~mask) | ((field << shift) & mask);
  };
  return for_lanes(insert, d, a, b, c, in.source(u32));
}

// Returns a function that brings a bit count into range, according to `.clamp` or `.wrap`.
auto take_count_limit(Decoder& in) {
  return [clamps = in.require_any({"clamp", "wrap"}) == "clamp"](Bits bits) {
    const auto count = static_cast<std::uint32_t>(bits);
    return clamps ? std::min(count, 32U) : count % 32;
  };
}

Action decode_szext(Decoder& in) {
  const Type type = in.take_type(is_integer32);
  return operation(in, type, [type, limited = take_count_limit(in)](Bits a, Bits length) {
    return extracted(a, type, 0, limited(length));
  });
}

Action decode_bmsk(Decoder& in) {
  in.require_any({"b32"});
  return operation(in, u32, [limited = take_count_limit(in)](Bits start, Bits length) {
    return low_bits(limited(length)) << limited(start);
  });
}

}  // namespace

void add_bit_fields(DecoderTable& table) {
  table["popc"] = decode_popc;
  table["clz"] = decode_clz;
  table["bfind"] = decode_bfind;
  table["fns"] = decode_fns;
  table["brev"] = decode_brev;
  table["bfe"] = decode_bfe;
  table["bfi"] = decode_bfi;
  table["szext"] = decode_szext;
  table["bmsk"] = decode_bmsk;
}

}  // namespace warpsmith::interp
