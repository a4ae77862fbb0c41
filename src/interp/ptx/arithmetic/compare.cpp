// Comparisons, and the instructions that select a value by a comparison.
#include <array>
#include <utility>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/arithmetic/float_extremum.hpp"
#include "interp/ptx/arithmetic/float_modifiers.hpp"

namespace warpsmith::interp {
namespace {

unsigned take_orderings(Decoder& in) {
  constexpr unsigned less = Comparison::less;
  constexpr unsigned equal = Comparison::equal;
  constexpr unsigned greater = Comparison::greater;
  constexpr unsigned unordered = Comparison::unordered;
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

bool is_comparable(Type type) {
  return is_word(type) || is_float(type);
}

struct FloatTest {
  Comparison comparison;
  FloatFormat format;
  bool flushes;

  bool operator()(Bits a, Bits b) const {
    if (format.is_nan(a) || format.is_nan(b)) {
      return comparison.holds_for_nan();
    }
    return comparison.holds(format.rank(flushes ? format.flushed(a) : a),
                            format.rank(flushes ? format.flushed(b) : b));
  }
};

// Calls `make` with the function that compares two values of `type`, or the low halves of pairs.
template <class F>
Action with_test(Decoder& in, Type type, F make) {
  const Comparison comparison(in);
  if (is_float(type)) {
    return make(FloatTest{comparison, format_of(type), take_flush(in, type)});
  }
  return with_host_integer(type, [&]<class T>(T) {
    return make(
        [=](Bits a, Bits b) { return comparison.holds(static_cast<T>(a), static_cast<T>(b)); });
  });
}

// An optional `.and`, `.or` or `.xor` with the last operand.
class Combination {
 public:
  explicit Combination(Decoder& in) {
    const std::string_view name = in.take_any({"and", "or", "xor"});
    if (!name.empty()) {
      other_ = in.predicate();
    }
    if (name == "or" || name == "xor") {
      truth_table_ = name == "or" ? 0b1110 : 0b0110;
    }
  }

  Slot slot() const { return other_.slot; }

  Bits operator()(bool holds, Bits other) const {
    return (truth_table_ >> (2 * Bits{holds} + Bits{is_true(other, other_)})) & 1U;
  }

 private:
  Predicate other_;
  Bits truth_table_ = 0b1000;
};

// The second predicate gets the opposite of the first, or for pairs the high halves' comparison.
template <class Test>
Action set_predicates(Decoder& in, Type type, Test test) {
  const std::pair<Slot, Slot> results = in.destination_pair(pred);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Combination combine(in);
  if (results.second == Slot::sink) {
    const auto compare = [=](Bits x, Bits y, Bits z) {
      return combine(test(x, y), z);
    };
    return for_lanes(compare, results.first, a, b, combine.slot());
  }
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Bits x = execution.row(a)[lane];
      const Bits y = execution.row(b)[lane];
      const Bits other = execution.row(combine.slot())[lane];
      const bool first = test(x, y);
      const bool second = is_pair(type) ? test(x >> 16U, y >> 16U) : !first;
      execution.row(results.first)[lane] = combine(first, other);
      execution.row(results.second)[lane] = combine(second, other);
    });
  };
}

Action decode_setp(Decoder& in) {
  const Type type = in.take_type(is_comparable);
  return with_test(in, type, [&](auto test) { return set_predicates(in, type, test); });
}

Action decode_set(Decoder& in) {
  const Type to = in.take_type(is_comparable);
  const Type from = in.take_type(is_comparable);
  const Bits truth = is_float(to) ? format_of(to).one() : ~Bits{0};
  const Slot d = in.destination(to);
  const Slot a = in.source(from);
  const Slot b = in.source(from);
  const Combination combine(in);
  return with_test(in, from, [&](auto test) {
    const auto compare = [=](Bits x, Bits y, Bits other) {
      const Bits low = truth * combine(test(x, y), other);
      if (!is_pair(from)) {
        return low;
      }
      const Bits high = truth * combine(test(x >> 16U, y >> 16U), other);
      return high << 16U | extended(low, b16);
    };
    return for_lanes(compare, d, a, b, combine.slot());
  });
}

Action decode_selp(Decoder& in) {
  const Type type = in.take_type(is_word);
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Predicate c = in.predicate();
  return for_lanes([=](Bits x, Bits y, Bits z) { return is_true(z, c) ? x : y; }, d, a, b, c.slot);
}

Action decode_slct(Decoder& in) {
  const Type type = in.take_type(is_word);
  const Type tested = in.take_type([](Type t) { return t == s32 || t == f32; });
  const Slot d = in.destination(type);
  const Slot a = in.source(type);
  const Slot b = in.source(type);
  const Slot c = in.source(tested);
  const auto select = [tested, flushes = take_flush(in, tested)](Bits x, Bits y, Bits z) {
    if (tested == s32) {
      return static_cast<std::int32_t>(z) >= 0 ? x : y;
    }
    return f32_format.value(flushes ? f32_format.flushed(z) : z) >= 0 ? x : y;
  };
  return for_lanes(select, d, a, b, c);
}

// The least and the greatest magnitude of the class that `testp` names.
std::pair<Bits, Bits> magnitudes_of(std::string_view name, FloatFormat format) {
  if (name == "finite") {
    return {0, format.greatest()};
  }
  if (name == "infinite") {
    return {format.infinity(), format.infinity()};
  }
  if (name == "number") {
    return {0, format.infinity()};
  }
  if (name == "notanumber") {
    return {format.infinity() + 1, format.canonical_nan()};
  }
  if (name == "normal") {
    return {format.least_normal(), format.greatest()};
  }
  return {1, format.least_normal() - 1};
}

Action decode_testp(Decoder& in) {
  const Type type = in.take_type([](Type t) { return t == f32 || t == f64; });
  const FloatFormat format = format_of(type);
  const std::string_view name =
      in.require_any({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const std::pair<Bits, Bits> range = magnitudes_of(name, format);
  const bool admits_zero = name == "normal";  // PTX counts zero as normal.
  const auto test = [=](Bits a) {
    const Bits size = format.magnitude(a);
    return (size >= range.first && size <= range.second) || (admits_zero && size == 0);
  };
  const Slot p = in.destination(pred);
  return for_lanes(test, p, in.source(type));
}

}  // namespace

Comparison::Comparison(Decoder& in) : orderings_(take_orderings(in)) {}

Action float_extremum(Decoder& in, Type type) {
  const FloatExtremum extremum = {format_of(type), in.opcode() == "min", take_flush(in, type),
                                  in.take("NaN"), in.take("xorsign")};
  if (extremum.xors_signs) {
    in.require_any({"abs"});
  }
  if (type == f32 && in.operands_left() == 4) {
    const Bits kept = in.take("abs") ? low_bits(31) : low_bits(32);
    return operation(in, f32, [=](Bits a, Bits b, Bits c) {
      return extremum(extremum(a & kept, b & kept), c & kept);
    });
  }
  return is_pair(type) ? operation(in, type, on_both_halves(extremum))
                       : operation(in, type, extremum);
}

void add_comparisons(DecoderTable& table) {
  table["setp"] = decode_setp;
  table["set"] = decode_set;
  table["selp"] = decode_selp;
  table["slct"] = decode_slct;
  table["testp"] = decode_testp;
}

}  // namespace warpsmith::interp
