// Integer arithmetic, with and without the carry flag.
#include <algorithm>
#include <limits>
#include <type_traits>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/lanes.hpp"
#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

__extension__ using Bits128 = unsigned __int128;

constexpr SmallInteger signed32 = {32, true};

template <class T>
Bits widened(Bits bits) {
  return static_cast<Bits>(static_cast<T>(bits));
}

template <class T>
Bits high_product(Bits a, Bits b) {
  if constexpr (sizeof(T) == 8) {
    const auto x = static_cast<Bits128>(static_cast<T>(a));
    const auto y = static_cast<Bits128>(static_cast<T>(b));
    return static_cast<Bits>(x * y >> 64U);
  } else {
    return widened<T>(a) * widened<T>(b) >> (8 * sizeof(T));
  }
}

std::int64_t saturated_sum(Bits a, Bits b) {
  return signed32.clamped(signed32.read(a) + signed32.read(b));
}

struct Carries {
  Slot in;
  Slot out;
};

// The GPU subtracts by adding the complement plus one, so its carry flag is set when there was no
// borrow. This is visible only in a chain that mixes additions and subtractions.
Carries take_carries(Decoder& in) {
  const Slot without_flag = in.opcode() == "sub" ? Slot::one : Slot::zero;
  return {in.opcode().ends_with('c') ? Slot::carry : without_flag,
          in.take("cc") ? Slot::carry : Slot::sink};
}

bool uses_flag(Carries carries) {
  return carries.in == Slot::carry || carries.out == Slot::carry;
}

// `d = term(a, b) + c + carry`.
Action carried_sum(Decoder& in, Type type, Carries carries, Bits (*term)(Bits, Bits)) {
  const bool is_product = in.opcode().starts_with("mad");
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Slot c = is_product ? in.source(type) : a;
  return [=, mask = low_bits(width_of(type))](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Bits first = term(execution.row(a)[lane], execution.row(b)[lane]) & mask;
      const Bits partial = (first + execution.row(c)[lane]) & mask;
      const Bits total = (partial + (execution.row(carries.in)[lane] & 1U)) & mask;
      execution.row(d)[lane] = total;
      execution.row(carries.out)[lane] = partial < first || total < partial ? 1 : 0;
    });
  };
}

Action addition(Decoder& in, Type type) {
  if (const Carries carries = take_carries(in); uses_flag(carries)) {
    return carried_sum(in, type, carries, [](Bits, Bits b) { return b; });
  }
  if (type == s32 && in.take("sat")) {
    return operation(in, type, saturated_sum);
  }
  if (type == u32 && in.has("sat")) {
    return packed_integer_arithmetic(in, {32, false});
  }
  return operation(in, type, [](Bits a, Bits b) { return a + b; });
}

Action subtraction(Decoder& in, Type type) {
  if (const Carries carries = take_carries(in); uses_flag(carries)) {
    return carried_sum(in, type, carries, [](Bits, Bits b) { return ~b; });
  }
  if (type == s32 && in.take("sat")) {
    return operation(in, type, [](Bits a, Bits b) {
      return signed32.clamped(signed32.read(a) - signed32.read(b));
    });
  }
  return operation(in, type, [](Bits a, Bits b) { return a - b; });
}

// A multiplication is a multiply-add of zero.
template <class F>
Action multiply_add(Decoder& in, Type type, Type result, F function) {
  const Slot d = in.destination(result);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Slot c = in.opcode().starts_with("mad") ? in.source(result) : Slot::zero;
  return for_lanes(function, d, a, b, c);
}

Action carried_product(Decoder& in, Type type, Carries carries) {
  if (in.require_any({"lo", "hi"}) == "lo") {
    return carried_sum(in, type, carries, [](Bits a, Bits b) { return a * b; });
  }
  return with_host_integer(
      type, [&]<class T>(T) { return carried_sum(in, type, carries, high_product<T>); });
}

Action product(Decoder& in, Type type) {
  if (in.take("lo")) {
    return multiply_add(in, type, type, [](Bits a, Bits b, Bits c) { return a * b + c; });
  }
  const bool is_wide = size_of(type) < 8 && in.take("wide");
  if (is_wide) {
    return with_host_integer(type, [&]<class T>(T) {
      return multiply_add(in, type, bits_type(2 * size_of(type)),
                          [](Bits a, Bits b, Bits c) { return widened<T>(a) * widened<T>(b) + c; });
    });
  }
  in.require_any({"hi"});
  if (type == s32 && in.take("sat")) {
    return multiply_add(in, type, type, [](Bits a, Bits b, Bits c) {
      return saturated_sum(high_product<std::int32_t>(a, b), c);
    });
  }
  return with_host_integer(type, [&]<class T>(T) {
    return multiply_add(in, type, type,
                        [](Bits a, Bits b, Bits c) { return high_product<T>(a, b) + c; });
  });
}

// PTX leaves the result of a division by zero unspecified. Here every bit of it is set.
template <class T>
Bits divided(Bits a, Bits b, bool wants_remainder) {
  const auto x = static_cast<T>(a);
  const auto y = static_cast<T>(b);
  if (y == 0) {
    return ~Bits{0};
  }
  if (std::is_signed_v<T> && y == static_cast<T>(-1)) {
    return wants_remainder ? 0 : -a;  // The host would trap on the most negative value.
  }
  return static_cast<Bits>(wants_remainder ? x % y : x / y);
}

template <class T>
auto extremum(Decoder& in) {
  const bool is_min = in.opcode() == "min";
  const bool has_relu = std::is_signed_v<T> && in.take("relu");
  return [is_min, floor = has_relu ? T{0} : std::numeric_limits<T>::min()](Bits a, Bits b) {
    const auto x = static_cast<T>(a);
    const auto y = static_cast<T>(b);
    return static_cast<Bits>(std::max((x < y) == is_min ? x : y, floor));
  };
}

// The operations whose low bits depend on the width and the sign of their operands.
template <class T>
Action typed_arithmetic(Decoder& in, Type type) {
  const std::string_view op = in.opcode();
  if (op == "div" || op == "rem") {
    const Slot d = in.destination(type);
    const Slot a = in.source(type);
    const Slot b = in.source(type);
    const auto divide = [is_rem = op == "rem"](Bits x, Bits y) {
      return divided<T>(x, y, is_rem);
    };
    return undefined_if(
        for_lanes(divide, d, a, b), b, [](Bits y) { return static_cast<T>(y) == 0; },
        Cause::zero_divisor);
  }
  if (op == "min" || op == "max") {
    return operation(in, type, extremum<T>(in));
  }
  if (op == "sad") {
    return operation(in, type, [](Bits a, Bits b, Bits c) {
      return c + (static_cast<T>(a) < static_cast<T>(b) ? b - a : a - b);
    });
  }
  if (op == "abs") {
    return operation(in, type, [](Bits a) { return static_cast<T>(a) > 0 ? a : -a; });
  }
  in.unsupported();
}

using Exact = std::int64_t (*)(std::int64_t, std::int64_t);

// A negation subtracts from zero.
Exact exact_operation(Decoder& in) {
  const std::string_view op = in.opcode();
  if (op == "add") {
    return [](std::int64_t a, std::int64_t b) {
      return a + b;
    };
  }
  if (op == "sub" || op == "neg") {
    return [](std::int64_t a, std::int64_t b) {
      return a - b;
    };
  }
  if (op == "min") {
    return [](std::int64_t a, std::int64_t b) {
      return std::min(a, b);
    };
  }
  if (op != "max") {
    in.unsupported();
  }
  return [](std::int64_t a, std::int64_t b) {
    return std::max(a, b);
  };
}

Action decode_carryless_product(Decoder& in) {
  const unsigned shift = in.require_any({"lo", "hi"}) == "hi" ? 64 : 0;
  in.require_any({"u64"});
  return operation(in, u64, [=](Bits a, Bits b, Bits c) {
    Bits128 product = 0;
    for (unsigned bit = 0; bit < 64; ++bit) {
      product ^= (b >> bit & 1U) != 0 ? static_cast<Bits128>(a) << bit : 0;
    }
    return static_cast<Bits>(product >> shift) ^ c;
  });
}

// The high part of the 48-bit product begins at bit 16.
Action decode_product24(Decoder& in) {
  const Type type = in.take_type(is_integer32);
  const unsigned shift = in.require_any({"lo", "hi"}) == "hi" ? 16 : 0;
  const bool saturates = type == s32 && shift != 0 && in.take("sat");
  const SmallInteger factor = {24, is_signed(type)};
  return multiply_add(in, type, type, [=](Bits a, Bits b, Bits c) {
    const auto part = static_cast<Bits>(factor.read(a) * factor.read(b) >> shift);
    return saturates ? static_cast<Bits>(saturated_sum(part, c)) : part + c;
  });
}

Action decode_dot_product(Decoder& in) {
  const unsigned count = in.opcode() == "dp4a" ? 4 : 2;
  const unsigned first_byte = count == 2 && in.require_any({"lo", "hi"}) == "hi" ? 2 : 0;
  const SmallInteger left = {32 / count, is_signed(in.take_type(is_integer32))};
  const SmallInteger right = {8, is_signed(in.take_type(is_integer32))};
  return operation(in, b32, [=](Bits a, Bits b, Bits sum) {
    for (unsigned i = 0; i < count; ++i) {
      sum += static_cast<Bits>(left.read(a, i) * right.read(b, first_byte + i));
    }
    return sum;
  });
}

}  // namespace

Action integer_arithmetic(Decoder& in, Type type) {
  const std::string_view op = in.opcode();
  if (op == "add" || op == "addc") {
    return addition(in, type);
  }
  if (op == "sub" || op == "subc") {
    return subtraction(in, type);
  }
  if (op == "mad" || op == "madc") {
    const Carries carries = take_carries(in);
    return uses_flag(carries) ? carried_product(in, type, carries) : product(in, type);
  }
  if (op == "mul") {
    return product(in, type);
  }
  if (op == "neg") {
    return operation(in, type, [](Bits a) { return -a; });
  }
  if (op == "abs" && !is_signed(type)) {
    in.unsupported();
  }
  return with_host_integer(type, [&]<class T>(T) { return typed_arithmetic<T>(in, type); });
}

Action packed_integer_arithmetic(Decoder& in, SmallInteger element) {
  const Exact exact = exact_operation(in);
  const bool saturates = in.take("sat");
  const std::int64_t floor = in.take("relu") ? 0 : std::numeric_limits<std::int64_t>::min();
  const auto on_elements = [=](Bits a, Bits b) {
    Bits packed = 0;
    for (unsigned i = 0; i < 32 / element.width; ++i) {
      const std::int64_t value = std::max(exact(element.read(a, i), element.read(b, i)), floor);
      const auto bits = static_cast<Bits>(saturates ? element.clamped(value) : value);
      packed |= (bits & low_bits(element.width)) << (i * element.width);
    }
    return packed;
  };
  if (in.opcode() == "neg") {
    return operation(in, b32, [=](Bits a) { return on_elements(0, a); });
  }
  return operation(in, b32, on_elements);
}

void add_integers(DecoderTable& table) {
  table["clmad"] = decode_carryless_product;
  table["mul24"] = decode_product24;
  table["mad24"] = decode_product24;
  table["dp2a"] = decode_dot_product;
  table["dp4a"] = decode_dot_product;
}

}  // namespace warpsmith::interp
