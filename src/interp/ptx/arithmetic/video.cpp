// The video instructions: integer arithmetic on the bytes and halves of registers.
//
// The GPU has no such instructions, so ptxas expands them. Where its code differs from the manual,
// this file follows the code.
#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include <fmt/core.h>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {
namespace {

using Part = Decoder::Part;
using Wide = std::int64_t;  // Can hold the value of any signed or unsigned operand.
using PartFunction = std::function<Wide(Wide, Wide)>;

bool take_sign(Decoder& in) {
  return is_signed(in.take_type(is_integer32));
}

// Which of the result and the two operands are signed. A comparison's result has no type.
struct Signs {
  explicit Signs(Decoder& in)
      : d(!in.opcode().starts_with("vset") && take_sign(in)), a(take_sign(in)), b(take_sign(in)) {}

  bool d;
  bool a;
  bool b;
};

[[noreturn]] void reject_selector(Decoder& in, std::string_view selector) {
  in.unsupported(fmt::format("the selector .{}", selector));
}

Part plain_source(Decoder& in) {
  const Part part = in.source_part();
  if (part.is_negated) {
    in.unsupported("a negated operand");
  }
  return part;
}

// Returns the digits of a selector such as "b3210", from the right. Each must be below `limit`.
std::vector<unsigned> indices_in(Decoder& in, std::string_view selector, unsigned width,
                                 unsigned limit) {
  if (selector.size() < 2 || selector[0] != (width == 8 ? 'b' : 'h')) {
    reject_selector(in, selector);
  }
  std::vector<unsigned> indices;
  for (const char digit : selector.substr(1)) {
    indices.insert(indices.begin(), static_cast<unsigned>(digit - '0'));
    if (indices.front() >= limit) {
      reject_selector(in, selector);
    }
  }
  return indices;
}

// A byte, a half or the whole of a register.
struct Field {
  SmallInteger type;
  unsigned index = 0;

  Wide read(Bits bits) const { return type.read(bits, index); }

  Bits merged(Wide value, Bits into) const {
    const unsigned shift = index * type.width;
    const Bits mask = low_bits(type.width) << shift;
    return (into & ~mask) | ((static_cast<Bits>(value) << shift) & mask);
  }
};

Field field_of(Decoder& in, const Part& part, bool has_sign) {
  if (part.selector.empty()) {
    return {{32, has_sign}};
  }
  if (part.selector.size() != 2) {
    reject_selector(in, part.selector);
  }
  const unsigned width = part.selector[0] == 'b' ? 8 : 16;
  return {{width, has_sign}, indices_in(in, part.selector, width, 32 / width).front()};
}

PartFunction named_function(std::string_view name) {
  static const std::map<std::string_view, Wide (*)(Wide, Wide)> functions = {
      {"add", [](Wide a, Wide b) { return a + b; }},
      {"sub", [](Wide a, Wide b) { return a - b; }},
      {"absdiff", [](Wide a, Wide b) { return a < b ? b - a : a - b; }},
      {"min", [](Wide a, Wide b) { return std::min(a, b); }},
      {"max", [](Wide a, Wide b) { return std::max(a, b); }},
      // An average rounds away from zero.
      {"avrg", [](Wide a, Wide b) { return (a + b >= 0 ? a + b + 1 : a + b) >> 1; }}};
  return functions.at(name);
}

// `name` is the opcode without its "v" and its count.
PartFunction take_function(Decoder& in, std::string_view name) {
  if (name == "set") {
    return [comparison = Comparison(in)](Wide a, Wide b) {
      return Wide{comparison.holds(a, b)};
    };
  }
  if (name != "shl" && name != "shr") {
    return named_function(name);
  }
  const bool clamps = in.require_any({"clamp", "wrap"}) == "clamp";
  return [clamps, is_left = name == "shl"](Wide a, Wide b) {
    const auto amount = static_cast<std::uint32_t>(b);
    const unsigned count = clamps ? std::min(amount, 32U) : amount % 32;
    return is_left ? a << count : a >> count;
  };
}

// The saturation or truncation between a scalar instruction's first and second operations.
struct Narrowing {
  SmallInteger result;
  bool saturates;
  bool is_sum;

  Wide operator()(Wide value) const {
    if (saturates && result.width < 32) {
      // This comparison is unsigned, so a negative value becomes the greatest.
      const Wide greatest = result.clamped(std::numeric_limits<Wide>::max());
      return value < 0 ? greatest : std::min(value, greatest);
    }
    if (!is_sum) {
      // A left shift keeps 34 bits.
      return saturates ? result.clamped(value << 30 >> 30) : value;
    }
    if (saturates) {
      // An unsigned sum is clamped only from below.
      value = result.has_sign ? result.clamped(value) : std::max<Wide>(value, 0);
    }
    return static_cast<std::int32_t>(value);
  }
};

// The optional operation with c. Without one, the result stays as it is.
PartFunction take_second_function(Decoder& in, bool has_sign) {
  const std::string_view name = in.take_any({"add", "min", "max"});
  if (name.empty()) {
    return [](Wide value, Wide /*c*/) {
      return value;
    };
  }
  if (name == "add") {
    return [](Wide value, Wide c) {
      return static_cast<Wide>(static_cast<Bits>(value) + static_cast<Bits>(c));
    };
  }
  return [has_sign, is_min = name == "min"](Wide value, Wide c) {
    const bool is_less = has_sign ? value < c : static_cast<Bits>(value) < static_cast<Bits>(c);
    return is_less == is_min ? value : c;
  };
}

// The result is combined with c by a second operation, or merged into c.
Action decode_scalar(Decoder& in) {
  const std::string_view name = in.opcode().substr(1);
  const Signs signs(in);
  const SmallInteger third = {32, name == "set" ? signs.a : signs.d};
  const PartFunction first = take_function(in, name);
  const PartFunction second = take_second_function(in, third.has_sign);
  const Part d = in.destination_part();
  const Part a = plain_source(in);
  const Part b = plain_source(in);
  const Slot c = in.has_operand() ? in.source(b32) : Slot::zero;
  const Field result = field_of(in, d, signs.d);
  const Field left = field_of(in, a, signs.a);
  const Field right = field_of(in, b, signs.b);
  const Narrowing narrowed = {result.type, in.take("sat"), name == "add" || name == "sub"};
  const auto apply = [=](Bits x, Bits y, Bits z) {
    const Wide value = narrowed(first(left.read(x), right.read(y)));
    return result.merged(second(value, third.read(z)), z);
  };
  return for_lanes(apply, d.slot, a.slot, b.slot, c);
}

// The result is signed if any input is signed or negated, whatever its declared type. The
// multiplier reads all three of its 32-bit operands as signed.
Action decode_vmad(Decoder& in) {
  const Signs signs(in);
  const bool saturates = in.take("sat");
  const int extra = in.take("po") ? 1 : 0;
  const unsigned short_shift = in.take("shr7") ? 7 : 0;
  const unsigned shift = short_shift == 0 && in.take("shr15") ? 15 : short_shift;
  const Slot d = in.destination(b32);
  const Part a = in.source_part();
  const Part b = in.source_part();
  const Part c = in.source_part();
  if (!c.selector.empty()) {
    reject_selector(in, c.selector);
  }
  const Field left = field_of(in, a, signs.a || a.selector.empty());
  const Field right = field_of(in, b, signs.b || b.selector.empty());
  const Wide product_sign = a.is_negated != b.is_negated ? -1 : 1;
  const Wide addend_sign = c.is_negated ? -1 : 1;
  const SmallInteger result = {32, signs.a || signs.b || product_sign < 0 || addend_sign < 0};
  const auto apply = [=](Bits x, Bits y, Bits z) {
    const Wide product = product_sign * left.read(x) * right.read(y);
    const Wide sum = product + addend_sign * static_cast<std::int32_t>(z) + extra;
    const Wide value =
        result.has_sign ? sum >> shift : static_cast<Wide>(static_cast<Bits>(sum) >> shift);
    return saturates ? result.clamped(value) : value;
  };
  return for_lanes(apply, d, a.slot, b.slot, c.slot);
}

// One element of a packed operation. Its operands are fields of the 64 bits of b and a.
struct Element {
  Field result;
  Field left;
  Field right;
};

// A source's selector has one digit for each element.
std::vector<unsigned> source_indices(Decoder& in, std::string_view selector, unsigned count) {
  if (selector.size() != count + 1) {
    reject_selector(in, selector);
  }
  return indices_in(in, selector, 32 / count, 2 * count);
}

std::string_view selector_or(const Part& part, std::string_view usual) {
  return part.selector.empty() ? usual : part.selector;
}

// The elements that the destination's mask names.
std::vector<Element> elements_of(Decoder& in, Signs signs, const Part& d, const Part& a,
                                 const Part& b) {
  const unsigned count = in.opcode().ends_with('4') ? 4 : 2;
  const unsigned width = 32 / count;
  const std::string_view low_word = count == 4 ? "b3210" : "h10";
  const std::string_view high_word = count == 4 ? "b7654" : "h32";
  const std::vector<unsigned> left = source_indices(in, selector_or(a, low_word), count);
  const std::vector<unsigned> right = source_indices(in, selector_or(b, high_word), count);
  std::vector<Element> elements;
  for (const unsigned i : indices_in(in, selector_or(d, low_word), width, count)) {
    elements.push_back(
        {{{width, signs.d}, i}, {{width, signs.a}, left[i]}, {{width, signs.b}, right[i]}});
  }
  return elements;
}

// The results are merged into c, or with `.add` summed into it.
Action decode_packed(Decoder& in) {
  const Signs signs(in);
  const PartFunction function = take_function(in, in.opcode().substr(1, in.opcode().size() - 2));
  const bool saturates = in.take("sat");
  const bool accumulates = !saturates && in.take("add");
  const Part d = in.destination_part();
  const Part a = plain_source(in);
  const Part b = plain_source(in);
  const auto apply = [=, elements = elements_of(in, signs, d, a, b)](Bits x, Bits y, Bits z) {
    const Bits both = y << 32U | extended(x, u32);
    for (const Element& element : elements) {
      Wide value = function(element.left.read(both), element.right.read(both));
      value = saturates ? element.result.type.clamped(value) : value;
      z = accumulates ? z + static_cast<Bits>(value) : element.result.merged(value, z);
    }
    return z;
  };
  return for_lanes(apply, d.slot, a.slot, b.slot, in.source(b32));
}

}  // namespace

void add_video(DecoderTable& table) {
  for (const char* opcode : {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr", "vset"}) {
    table[opcode] = decode_scalar;
  }
  for (const char* opcode : {"vadd2", "vsub2", "vavrg2", "vabsdiff2", "vmin2", "vmax2", "vset2",
                             "vadd4", "vsub4", "vavrg4", "vabsdiff4", "vmin4", "vmax4", "vset4"}) {
    table[opcode] = decode_packed;
  }
  table["vmad"] = decode_vmad;
}

}  // namespace warpsmith::interp
