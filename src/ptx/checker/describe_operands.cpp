// Operands in words, for error messages.
#include <algorithm>

#include <fmt/core.h>

#include "ptx/checker/operands.hpp"
#include "ptx/ir/words.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;
using spec::Accepts;
using Choices = std::vector<std::string>;

std::string with_article(Type type) {
  const std::string_view name = to_string(type);
  return fmt::format("{} {}", name[0] == 'f' || name[0] == 's' ? "an" : "a", name);
}

std::string describe_register(const ScalarFacts& given) {
  std::string text = given.sign != 0 ? fmt::format("a negated {}", to_string(given.type))
                                     : with_article(given.type);
  text += given.is_displaced ? " register plus a constant" : " register";
  return given.selector.empty() ? text : fmt::format("part .{} of {}", given.selector, text);
}

std::string describe_range(const spec::ValueRange& range) {
  if (range.first == range.last) {
    return std::to_string(range.first);
  }
  const std::string kind =
      range.step == 1 ? "an integer" : fmt::format("a multiple of {}", range.step);
  return fmt::format("{} from {} to {}", kind, range.first, range.last);
}

bool takes_braces(const Match& match, const spec::Operand& wanted) {
  return wanted.accepts(Accepts::vector) &&
         (wanted.count.slot < 0 || match.in_slot(wanted.count.slot) != Mod::none);
}

void describe_registers(const Match& match, const spec::Operand& wanted, Choices& choices) {
  const Type type = match.type_of(wanted);
  const std::string registers =
      takes_braces(match, wanted)
          ? "a vector of " +
                count_of(match.count_of(wanted), fmt::format("{} register", to_string(type)))
          : with_article(type) + " register";
  if (wanted.accepts(Accepts::reg)) {
    choices.push_back(registers);
  }
  if (wanted.accepts(Accepts::selected)) {
    choices.push_back(fmt::format("its part .({})", wanted.selectors));
  }
  if (wanted.accepts(Accepts::pair)) {
    choices.push_back(fmt::format("a pair of {} and a predicate", registers));
  }
}

void describe_literals(const Match& match, const spec::Operand& wanted, Choices& choices) {
  for (const spec::ValueRange& range : wanted.ranges) {
    choices.push_back(describe_range(range));
  }
  const Type type = match.type_of(wanted);
  const bool has_literals =
      type != f16 && type != f16x2 && !spec::modifier(match.resolve(wanted.type)).needs_bits;
  if (!wanted.accepts(Accepts::imm) || !wanted.ranges.empty() || takes_braces(match, wanted) ||
      !has_literals) {
    return;
  }
  if (is_float(type)) {
    choices.emplace_back("a floating-point literal such as 1.0");
  } else {
    choices.push_back(type == pred ? "0 or 1" : fmt::format("a {}-bit integer", 8 * size_of(type)));
  }
}

std::string describe_address(const Match& match, const spec::Operand& wanted) {
  if (wanted.accepts(Accepts::tmem)) {
    return fmt::format("a tensor memory address: a {} register, in brackets",
                       wanted.accepts(Accepts::untyped) ? "b32" : "32-bit");
  }
  if (wanted.accepts(Accepts::texref | Accepts::surfref)) {
    return fmt::format("a .{} or a 64-bit handle, in brackets",
                       wanted.accepts(Accepts::texref) ? "texref" : "surfref");
  }
  const Space space = match.space_of(wanted);
  const bool is_wide = space == Space::global || space == Space::generic;
  return fmt::format("a {} address: a {}-bit integer register or a variable, and a 32-bit offset",
                     space_name(space), is_wide ? "64" : "32- or 64");
}

std::string describe_fields(const Match& match, const spec::Operand& wanted) {
  Choices fields;
  for (const spec::Operand& field : wanted.fields()) {
    if (match.calls_for(field)) {
      fields.push_back(fmt::format("{} ({})", field.name, describe_wanted(match, field)));
    }
  }
  return join(fields, ", ");
}

std::string first_misfit(const Match& match, const spec::Operand& wanted,
                         std::span<const ScalarFacts> parts, std::string_view lead) {
  const auto misfit = std::ranges::find_if_not(
      parts, [&](const ScalarFacts& part) { return element_fits(match, wanted, part); });
  return misfit == parts.end() ? "" : std::string(lead) + describe_scalar(*misfit);
}

}  // namespace

std::string describe_scalar(const ScalarFacts& given) {
  switch (given.of) {
    case Class::reg:
      return describe_register(given);
    case Class::integer:
      return fmt::format("the integer {}", given.value);
    case Class::single:
      return "a 32-bit floating-point literal";
    case Class::real:
    case Class::any_real:
      return "a floating-point literal";
    case Class::special:
      return fmt::format("the {} special register {} (read it with mov first)",
                         to_string(given.type), given.name);
    case Class::variable:
      return fmt::format("a .{} variable", space_name(given.space));
    case Class::opaque:
      return fmt::format("a .{}", given.name);
    case Class::label:
      return "a label";
    case Class::labels:
      return "a list of branch targets";
    case Class::function:
      return "a function";
    case Class::callees:
      return "a prototype or a list of callees";
    case Class::sink:
      return "the sink '_'";
  }
  return "";
}

std::string describe_wanted(const Match& match, const spec::Operand& wanted) {
  if (wanted.accepts(Accepts::address)) {
    return describe_address(match, wanted);
  }
  if (wanted.accepts(Accepts::tensor)) {
    const std::string fields = describe_fields(match, wanted);
    return fmt::format("a tensor map's 64-bit generic address with {}{}",
                       fields.empty() ? "" : fields + " and ",
                       count_of(match.count_of(wanted), "32-bit coordinate"));
  }
  if (wanted.accepts(Accepts::fields)) {
    return describe_fields(match, wanted) + ", in brackets";
  }
  if (wanted.accepts(Accepts::texture | Accepts::surface)) {
    return fmt::format("a .{} or a 64-bit handle with {}",
                       wanted.accepts(Accepts::texture) ? "texref" : "surfref",
                       count_of(match.count_of(wanted),
                                fmt::format("{} coordinate", to_string(match.type_of(wanted)))));
  }
  Choices choices;
  describe_registers(match, wanted, choices);
  describe_literals(match, wanted, choices);
  constexpr std::array<std::pair<Accepts, std::string_view>, 10> others = {{
      {Accepts::integer, "an integer constant"},
      {Accepts::power_of_two, "a power of two"},
      {Accepts::sreg, "a special register"},
      {Accepts::var, "a variable"},
      {Accepts::label, "a label"},
      {Accepts::labels, "the label of a .branchtargets list"},
      {Accepts::function, "a function"},
      {Accepts::callees, "a .callprototype, a .calltargets list or a table"},
      {Accepts::list, "a list in parentheses"},
      {Accepts::sink, "the sink '_'"},
  }};
  for (const auto& [accepted, words] : others) {
    const bool is_of_elements = accepted == Accepts::sink && wanted.accepts(Accepts::vector);
    if (wanted.accepts(accepted) && !is_of_elements && !takes_braces(match, wanted)) {
      const Space space = accepted == Accepts::var ? match.space_of(wanted) : Space::generic;
      choices.push_back(space == Space::generic ? std::string(words)
                                                : fmt::format("a .{} variable", space_name(space)));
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
      const std::string misfit = first_misfit(match, wanted, parts, " with ");
      const bool is_mixed =
          misfit.empty() && parts.size() > 1 && parts.size() == match.count_of(wanted);
      return fmt::format("a vector of {}{}", parts.size(),
                         is_mixed ? " with no common type" : misfit);
    }
    case Shape::pair:
      return fmt::format("a pair of {} and {}", describe_scalar(parts[0]),
                         describe_scalar(parts.back()));
    case Shape::address:
      return fmt::format("an address from {} with offset {}", describe_scalar(parts[0]),
                         given.offset);
    case Shape::tensor:
      if (given.handles > 2 || !given.has_braces) {
        Choices described;
        std::ranges::transform(parts, std::back_inserter(described), describe_scalar);
        return fmt::format("[{}]", join(described, ", "));
      }
      return fmt::format(
          "{} with {}{}", describe_scalar(parts[0]),
          count_of(parts.size() - given.handles, "coordinate"),
          first_misfit(match, wanted, parts.subspan(given.handles), ", one of them "));
    case Shape::list:
      return "a list in parentheses";
  }
  return "";
}

}  // namespace warpsmith::ptx
