// Boolean functions, shifts and byte permutations.
#include <algorithm>
#include <array>
#include <functional>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {
namespace {

Type take_logic_type(Decoder& in) {
  return in.take_type([](Type t) { return t == pred || (is_bits(t) && is_word(t)); });
}

template <class Function>
Action decode_bitwise(Decoder& in) {
  const Type type = take_logic_type(in);
  if (type != pred) {
    return operation(in, type, Function());
  }
  const Slot d = in.destination(pred);
  const Predicate a = in.predicate();
  const Predicate b = in.predicate();
  const auto apply = [=](Bits x, Bits y) {
    return Function()(Bits{is_true(x, a)}, Bits{is_true(y, b)});
  };
  return for_lanes(apply, d, a.slot, b.slot);
}

Action decode_not(Decoder& in) {
  const Type type = take_logic_type(in);
  if (type != pred) {
    return operation(in, type, [](Bits a) { return ~a; });
  }
  const Slot d = in.destination(pred);
  const Predicate a = in.predicate();
  return for_lanes([=](Bits x) { return !is_true(x, a); }, d, a.slot);
}

Action decode_cnot(Decoder& in) {
  const Type type = in.take_type([](Type t) { return is_bits(t) && is_word(t); });
  return operation(in, type, [=](Bits a) { return extended(a, type) == 0; });
}

// Bit `4a + 2b + c` of the table is the function's value.
std::uint32_t look_up(Bits table, Bits a, Bits b, Bits c) {
  const auto choose = [](Bits condition, Bits if_set, Bits if_clear) {
    return (condition & if_set) | (~condition & if_clear);
  };
  const auto by_c = [&](unsigned row) {
    return choose(c, -((table >> (row + 1)) & 1U), -((table >> row) & 1U));
  };
  return static_cast<std::uint32_t>(
      choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0))));
}

Action decode_lop3(Decoder& in) {
  in.require_any({"b32"});
  const std::string_view combination = in.take_any({"and", "or"});
  const std::pair<Slot, Slot> results =
      combination.empty() ? std::pair(in.destination(b32), Slot::sink) : in.destination_pair(b32);
  const Slot a = in.source(b32);
  const Slot b = in.source(b32);
  const Slot c = in.source(b32);
  const auto table = static_cast<Bits>(in.literal());
  const Predicate q = combination.empty() ? Predicate{} : in.predicate();
  return [=, is_or = combination == "or"](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Bits value =
          look_up(table, execution.row(a)[lane], execution.row(b)[lane], execution.row(c)[lane]);
      const bool other = is_true(execution.row(q.slot)[lane], q);
      execution.row(results.first)[lane] = value;
      execution.row(results.second)[lane] = Bits{is_or ? value != 0 || other : value != 0 && other};
    });
  };
}

// A shift by more than the width shifts out every bit.
Bits shifted_left(Bits value, Bits amount) {
  const auto count = static_cast<std::uint32_t>(amount);
  return count < 64 ? value << count : 0;
}

template <class T>
Bits shifted_right(Bits bits, Bits amount) {
  const auto count = static_cast<std::uint32_t>(amount);
  const auto value = static_cast<Bits>(static_cast<T>(bits));
  if constexpr (std::is_signed_v<T>) {
    return static_cast<Bits>(static_cast<std::int64_t>(value) >> std::min(count, 63U));
  } else {
    return count < 64 ? value >> count : 0;
  }
}

Action decode_shift(Decoder& in) {
  const Type type = in.take_type([](Type t) { return is_word(t) && !is_float(t); });
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(u32);
  Action shift =
      in.opcode() == "shl"
          ? for_lanes([](Bits x, Bits y) { return shifted_left(x, y); }, d, a, b)
          : with_host_integer(type, [&]<class T>(T) {
              return for_lanes([](Bits x, Bits y) { return shifted_right<T>(x, y); }, d, a, b);
            });
  return undefined_if(
      std::move(shift), b,
      [width = width_of(type)](Bits amount) { return static_cast<std::uint32_t>(amount) >= width; },
      Cause::oversized_shift);
}

Bits joined(Bits low, Bits high) {
  return high << 32U | extended(low, u32);
}

Action decode_funnel_shift(Decoder& in) {
  in.require_any({"b32"});
  const bool is_left = in.require_any({"l", "r"}) == "l";
  const bool clamps = in.require_any({"clamp", "wrap"}) == "clamp";
  return operation(in, b32, [=](Bits low, Bits high, Bits amount) {
    const Bits count = clamps ? std::min<Bits>(extended(amount, u32), 32) : amount % 32;
    return joined(low, high) >> (is_left ? 32 - count : count);
  });
}

// Each nibble selects a byte. If the nibble's top bit is set, the byte's sign is replicated.
Bits permuted(Bits bytes, Bits selectors) {
  constexpr SmallInteger byte = {8, true};
  Bits result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const auto selector = static_cast<unsigned>(selectors >> (4 * i));
    const std::int64_t chosen = byte.read(bytes, selector % 8);
    result |= (static_cast<Bits>((selector & 8U) != 0 ? chosen >> 7 : chosen) & 0xFFU) << (8 * i);
  }
  return result;
}

// Each mode has four fixed sets of selectors, and the low two bits of c choose one.
Action decode_prmt(Decoder& in) {
  struct Mode {
    std::string_view name;
    std::array<Bits, 4> selectors;
  };
  static constexpr std::array<Mode, 6> modes = {{
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}},
      {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}},
      {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}},
      {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}},
  }};
  in.require_any({"b32"});
  for (const Mode& mode : modes) {
    if (in.take(mode.name)) {
      return operation(in, b32, [selectors = mode.selectors](Bits a, Bits b, Bits c) {
        return permuted(joined(a, b), selectors[c % 4]);
      });
    }
  }
  return operation(in, b32, [](Bits a, Bits b, Bits c) { return permuted(joined(a, b), c); });
}

}  // namespace

void add_logic(DecoderTable& table) {
  table["and"] = decode_bitwise<std::bit_and<Bits>>;
  table["or"] = decode_bitwise<std::bit_or<Bits>>;
  table["xor"] = decode_bitwise<std::bit_xor<Bits>>;
  table["not"] = decode_not;
  table["cnot"] = decode_cnot;
  table["lop3"] = decode_lop3;
  table["shl"] = decode_shift;
  table["shr"] = decode_shift;
  table["shf"] = decode_funnel_shift;
  table["prmt"] = decode_prmt;
}

}  // namespace warpsmith::interp
