#include "ptx/checker/operands.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "ptx/ir/spaces.hpp"
#include "support/bits.hpp"
#include "support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;
using spec::Accepts;

// The manual's "Operand Type Information", and its looser rules for ld, st and cvt.
bool register_holds(Type held, Type wanted, bool may_be_wider) {
  if (held == pred || wanted == pred) {
    return held == wanted;
  }
  if (size_of(held) != size_of(wanted) && (!may_be_wider || size_of(held) < size_of(wanted))) {
    return false;
  }
  return held == wanted || is_bits(held) || is_bits(wanted) ||
         (is_integer(held) && is_integer(wanted));
}

bool register_fits(const Match& match, const spec::Operand& wanted, Type held) {
  if (!wanted.accepts(Accepts::reg | Accepts::pair)) {
    return false;
  }
  if (spec::modifier(match.resolve(wanted.type)).needs_bits) {
    return held == match.type_of(wanted);
  }
  return register_holds(held, match.type_of(wanted), wanted.accepts(Accepts::wider));
}

bool integer_fits(const Match& match, const spec::Operand& wanted, std::int64_t value) {
  if (!wanted.ranges.empty()) {
    return std::ranges::any_of(wanted.ranges, [&](const spec::ValueRange& range) {
      return value >= range.first && value <= range.last && (value - range.first) % range.step == 0;
    });
  }
  const Type type = match.type_of(wanted);
  if (type == pred) {
    return value == 0 || value == 1;
  }
  return is_integer_or_bits(type) && fits_in_bytes(value, size_of(type));
}

bool takes_real(const Match& match, const spec::Operand& wanted) {
  const Type type = match.type_of(wanted);
  return wanted.ranges.empty() && (type == f32 || type == f64 || type == b32 || type == b64);
}

bool scalar_fits(const Match& match, const spec::Operand& wanted, const ScalarFacts& given) {
  switch (given.of) {
    case Class::reg:
      return register_fits(match, wanted, given.type);
    case Class::negated:
      return wanted.accepts(Accepts::negated) && given.type == pred;
    case Class::integer:
      return wanted.accepts(Accepts::imm) && integer_fits(match, wanted, given.value);
    case Class::real:
      return wanted.accepts(Accepts::imm) && takes_real(match, wanted);
    case Class::special:
      return wanted.accepts(Accepts::sreg) && register_fits(match, wanted, given.type);
    case Class::variable:
      return wanted.accepts(Accepts::var) &&
             (size_of(match.type_of(wanted)) == 8 || given.space != Space::global);
    case Class::label:
      return wanted.accepts(Accepts::label);
    case Class::sink:
      return wanted.accepts(Accepts::sink);
  }
  return false;
}

// Global and generic addresses need 64 bits; the other spaces are small enough for 32.
bool base_fits(Space space, const ScalarFacts& base, std::int64_t offset) {
  if (!fits_in(offset, s32)) {
    return false;
  }
  if (base.of == Class::variable) {
    return base.space == space || (space == Space::generic && base.space != Space::param);
  }
  const bool may_be_narrow = space != Space::global && space != Space::generic;
  return base.of == Class::reg && is_integer_or_bits(base.type) &&
         (size_of(base.type) == 8 || (may_be_narrow && size_of(base.type) == 4));
}

bool coordinate_fits(const ScalarFacts& given) {
  return given.of == Class::reg ? register_holds(given.type, s32, false)
                                : given.of == Class::integer && fits_in_bytes(given.value, 4);
}

bool vector_fits(const Match& match, const spec::Operand& wanted,
                 std::span<const ScalarFacts> parts) {
  // ptxas takes a vector's type from its registers, so they must be alike in size.
  const auto first_register = std::ranges::find(parts, Class::reg, &ScalarFacts::of);
  const auto element_fits = [&](const ScalarFacts& part) {
    return scalar_fits(match, wanted, part) &&
           (part.of != Class::reg || size_of(part.type) == size_of(first_register->type));
  };
  const bool is_all_sinks =
      first_register == parts.end() && wanted.direction != spec::Direction::in;
  return parts.size() == match.count_of(wanted) && !is_all_sinks &&
         std::ranges::all_of(parts, element_fits);
}

std::string with_article(Type type) {
  const std::string_view name = to_string(type);
  return fmt::format("{} {}", name[0] == 'f' || name[0] == 's' ? "an" : "a", name);
}

std::string describe_scalar(const ScalarFacts& given) {
  switch (given.of) {
    case Class::reg:
      return with_article(given.type) + " register";
    case Class::negated:
      return fmt::format("a negated {} register", to_string(given.type));
    case Class::integer:
      return fmt::format("the integer {}", given.value);
    case Class::real:
      return "a floating-point literal";
    case Class::special:
      return fmt::format("the special register {} (mov reads it)", given.special_name);
    case Class::variable:
      return fmt::format("a .{} variable", space_name(given.space));
    case Class::label:
      return "a label";
    case Class::sink:
      return "the sink '_'";
  }
  return "";
}

std::string describe_range(const spec::ValueRange& range) {
  if (range.first == range.last) {
    return std::to_string(range.first);
  }
  const std::string kind =
      range.step == 1 ? "an integer" : fmt::format("a multiple of {}", range.step);
  return fmt::format("{} from {} to {}", kind, range.first, range.last);
}

void describe_registers(const Match& match, const spec::Operand& wanted,
                        std::vector<std::string>& choices) {
  const Type type = match.type_of(wanted);
  if (wanted.accepts(Accepts::reg)) {
    const std::size_t count = match.count_of(wanted);
    choices.push_back(count == 1
                          ? with_article(type) + " register"
                          : fmt::format("a vector of {} {} registers", count, to_string(type)));
  }
  if (wanted.accepts(Accepts::pair)) {
    choices.push_back(fmt::format("a pair of {} register and a predicate", with_article(type)));
  }
}

void describe_literals(const Match& match, const spec::Operand& wanted,
                       std::vector<std::string>& choices) {
  for (const spec::ValueRange& range : wanted.ranges) {
    choices.push_back(describe_range(range));
  }
  if (!wanted.accepts(Accepts::imm) || !wanted.ranges.empty() || match.count_of(wanted) != 1) {
    return;
  }
  const Type type = match.type_of(wanted);
  if (is_float(type)) {
    choices.emplace_back("a floating-point literal such as 1.0");
  } else {
    choices.push_back(type == pred ? "0 or 1" : fmt::format("a {}-bit integer", 8 * size_of(type)));
  }
}

}  // namespace

bool operand_fits(const Match& match, const spec::Operand& wanted, const OperandFacts& given) {
  const std::span<const ScalarFacts> parts = given.parts;
  switch (given.shape) {
    case Shape::scalar: {
      const bool needs_pair = wanted.accepts(Accepts::pair) && !wanted.accepts(Accepts::reg);
      return !needs_pair && match.count_of(wanted) == 1 && scalar_fits(match, wanted, parts[0]);
    }
    case Shape::vector:
      return wanted.accepts(Accepts::vector) && vector_fits(match, wanted, parts);
    case Shape::pair:
      return wanted.accepts(Accepts::pair) && scalar_fits(match, wanted, parts[0]) &&
             parts[1].of == Class::reg && parts[1].type == pred;
    case Shape::address:
      return wanted.accepts(Accepts::address) &&
             base_fits(match.space_of(wanted), parts[0], given.offset);
    case Shape::tensor:
      return wanted.accepts(Accepts::tensor) && base_fits(Space::generic, parts[0], 0) &&
             parts.size() == 1 + match.count_of(wanted) &&
             std::ranges::all_of(parts.subspan(1), coordinate_fits);
  }
  return false;
}

std::string describe_wanted(const Match& match, const spec::Operand& wanted) {
  if (wanted.accepts(Accepts::address)) {
    const Space space = match.space_of(wanted);
    const bool is_wide = space == Space::global || space == Space::generic;
    return fmt::format("a {} address: a {}-bit integer register or a variable, and a 32-bit offset",
                       space_name(space), is_wide ? "64" : "32- or 64");
  }
  if (wanted.accepts(Accepts::tensor)) {
    return fmt::format("a tensor map's 64-bit generic address with {}",
                       count_of(match.count_of(wanted), "32-bit coordinate"));
  }
  std::vector<std::string> choices;
  describe_registers(match, wanted, choices);
  describe_literals(match, wanted, choices);
  for (const auto& [accepted, words] :
       {std::pair{Accepts::sreg, "a special register"}, std::pair{Accepts::var, "a variable"},
        std::pair{Accepts::label, "a label"}, std::pair{Accepts::sink, "the sink '_'"}}) {
    if (wanted.accepts(accepted) && match.count_of(wanted) == 1) {
      choices.emplace_back(words);
    }
  }
  return one_of(choices);
}

std::string describe_given(const Match& match, const spec::Operand& wanted,
                           const OperandFacts& given) {
  const std::span<const ScalarFacts> parts = given.parts;
  switch (given.shape) {
    case Shape::scalar:
      return describe_scalar(parts[0]);
    case Shape::vector: {
      const auto misfit = std::ranges::find_if_not(
          parts, [&](const ScalarFacts& part) { return scalar_fits(match, wanted, part); });
      return fmt::format("a vector of {}{}", parts.size(),
                         misfit == parts.end() ? "" : " with " + describe_scalar(*misfit));
    }
    case Shape::pair:
      return fmt::format("a pair of {} and {}", describe_scalar(parts[0]),
                         describe_scalar(parts[1]));
    case Shape::address:
      return fmt::format("an address from {} with offset {}", describe_scalar(parts[0]),
                         given.offset);
    case Shape::tensor: {
      const auto misfit = std::ranges::find_if_not(parts.subspan(1), coordinate_fits);
      return fmt::format("{} with {}{}", describe_scalar(parts[0]),
                         count_of(parts.size() - 1, "coordinate"),
                         misfit == parts.end() ? "" : ", one of them " + describe_scalar(*misfit));
    }
  }
  return "";
}

}  // namespace warpsmith::ptx
