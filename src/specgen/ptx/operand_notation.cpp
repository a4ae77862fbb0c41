// The notation of a form's operands.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "specgen/ptx/model.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::specgen {
namespace {

// Operand classes that have the same name in the notation and in `spec::Accepts`.
constexpr std::array<std::string_view, 14> plain_classes = {
    "imm",      "integer", "power_of_two", "sreg", "var",    "label",  "labels",
    "function", "list",    "callees",      "bare", "braced", "narrow", "unchecked"};

// Returns the first number at or after position `from`, such as the 4 of `v4`, or the 256 of
// `m64n256k16` when `from` is at the 'n'.
int number_in(std::string_view modifier, std::size_t from) {
  modifier.remove_prefix(std::min(modifier.find_first_of("0123456789", from), modifier.size()));
  return parse_integer(modifier.substr(0, modifier.find_first_not_of("0123456789")));
}

int product_of_fields(std::string_view modifier, std::string_view fields) {
  int product = fields.empty() ? number_in(modifier, 0) : 1;
  for (const char field : fields) {
    product *= number_in(modifier, modifier.find(field));
  }
  return product;
}

// Looks up a modifier's count in a set such as `1d=1|2d=2`.
int look_up(std::string_view modifier, std::string_view table) {
  for (std::string_view entry : alternatives(table)) {
    const std::string_view value = cut(entry, "=");
    if (entry == modifier) {
      return parse_integer(value);
    }
  }
  throw Error(FindingKind::spec, fmt::format("'{}' has no count for .{}", table, modifier));
}

class OperandReader {
 public:
  OperandReader(const std::vector<Slot>& slots, const SetLookup& lookup)
      : slots_(slots), lookup_(lookup) {}

  Operand read(std::string_view direction, std::string_view classes) {
    operand_.direction = direction;
    const std::string_view condition = cut(classes, " if ");
    if (!condition.empty()) {
      operand_.only_with = expand_set(condition, lookup_);
    }
    Names documented;
    for (std::string_view alternative : alternatives(classes)) {
      is_tolerated_ = remove_prefix(alternative, "~");
      if (!is_tolerated_) {
        documented.emplace_back(alternative);
      }
      read_alternative(alternative);
    }
    operand_.notation = join(documented, "|");
    if (!condition.empty()) {
      operand_.notation += fmt::format(" if {}", condition);
    }
    return operand_;
  }

 private:
  void add(std::string_view accepted) {
    (is_tolerated_ ? operand_.tolerates : operand_.accepts).emplace_back(accepted);
  }

  int slot_named(std::string_view name) const {
    const auto found = std::ranges::find(slots_, name, &Slot::name);
    if (found == slots_.end() || name.empty()) {
      throw Error(FindingKind::spec, fmt::format("the syntax has no ${}", name));
    }
    return static_cast<int>(found - slots_.begin());
  }

  ModifierRef reference(std::string_view text) const {
    if (remove_prefix(text, "$")) {
      return {.fixed = "", .slot = slot_named(text)};
    }
    return {.fixed = std::string(text), .slot = -1};
  }

  // Parses `4`, `$vec`, `$shape.mk/64`, `$num*2`, `$dim-2` or `$geometry:table`.
  Count count(std::string_view text) const {
    if (!remove_prefix(text, "$")) {
      return {.if_empty = parse_integer(text)};
    }
    const auto cut_number = [&](std::string_view sign, int otherwise) {
      const std::string_view digits = cut(text, sign);
      return digits.empty() ? otherwise : parse_integer(digits);
    };
    const int less = cut_number("-", 0);
    const int divisor = cut_number("/", 1);
    const int factor = cut_number("*", 1);
    const std::string table(cut(text, ":"));
    const std::string_view fields = cut(text, ".");
    Count result = {.slot = slot_named(text)};
    for (const std::string& choice : slots_.at(result.slot).all_choices()) {
      const int value =
          table.empty() ? product_of_fields(choice, fields) : look_up(choice, lookup_(table));
      result.by_choice.push_back((value * factor + divisor - 1) / divisor - less);
    }
    return result;
  }

  void read_elements(std::string_view text) {
    if (remove_suffix(text, "]")) {
      operand_.count = count(cut(text, "["));
    }
    if (remove_suffix(text, "+")) {
      add("wider");
    }
    if (remove_prefix(text, "wide(") && remove_suffix(text, ")")) {
      add("doubled");
    }
    operand_.type = reference(text);
  }

  void read_register(std::string_view text) {
    if (!remove_prefix(text, "reg ") && operand_.direction == "in") {
      add("imm");
    }
    if (remove_prefix(text, "untyped ")) {
      add("untyped");
    }
    add(remove_suffix(text, "/pred") ? "pair" : "reg");
    if (text.ends_with(']')) {
      add("vector");
    }
    if (remove_prefix(text, "-")) {
      add("minus");
    }
    read_elements(text);
  }

  // Parses `$name`, which names a list of operands.
  void read_fields(std::string_view name) {
    add("fields");
    operand_.fields = parse_operands(name, slots_, lookup_);
  }

  // Parses `tensor(s32[2])`, `tensor(s32[2], $fields)`, `texture(...)` or `surface(...)`.
  bool read_coordinates(std::string_view text) {
    for (const std::string name : {"tensor", "texture", "surface"}) {
      if (remove_prefix(text, name + "(") && remove_suffix(text, ")")) {
        add(name);
        if (const std::string_view fields = cut(text, ", "); !fields.empty()) {
          read_fields(fields);
        }
        read_elements(text);
        return true;
      }
    }
    return false;
  }

  void read_address(std::string_view space) {
    if (remove_prefix(space, "untyped ")) {
      add("untyped");
    }
    if (space == "tmem" || space == "texref" || space == "samplerref" || space == "surfref") {
      add(space);
    } else if (space != "generic") {
      operand_.space = reference(space);
    }
    add("address");
  }

  void read_alternative(std::string_view text) {
    const bool is_number = text.find_first_of("0123456789") == (text.starts_with('-') ? 1 : 0);
    if (contains(plain_classes, text)) {
      add(text);
    } else if (text == "_") {
      add("sink");
    } else if (is_number) {
      operand_.ranges.push_back(parse_range(text));
    } else if (remove_prefix(text, "[") && remove_suffix(text, "]")) {
      read_address(text);
    } else if (remove_prefix(text, "var(") && remove_suffix(text, ")")) {
      operand_.space = reference(text);
      add("var");
    } else if (remove_prefix(text, "fields(") && remove_suffix(text, ")")) {
      read_fields(text);
    } else if (remove_prefix(text, "part(") && remove_suffix(text, ")")) {
      operand_.selectors = flatten_set(text, lookup_);
      add("selected");
    } else if (!read_coordinates(text)) {
      read_register(text);
    }
  }

  const std::vector<Slot>& slots_;
  const SetLookup& lookup_;
  Operand operand_;
  bool is_tolerated_ = false;
};

}  // namespace

std::vector<Operand> parse_operands(std::string_view notation, const std::vector<Slot>& slots,
                                    const SetLookup& lookup) {
  std::vector<Operand> operands;
  if (notation.empty()) {
    return operands;
  }
  for (const std::string_view group : split(notation, ';')) {
    std::string_view names = trim(group);
    if (remove_prefix(names, "$")) {
      std::ranges::move(parse_operands(lookup(std::string(names)), slots, lookup),
                        std::back_inserter(operands));
      continue;
    }
    const std::string_view classes = cut(names, ": ");
    if (classes.empty()) {
      throw Error(FindingKind::spec,
                  fmt::format("the operand '{}' is not written 'name: class'", names));
    }
    std::string_view direction = remove_prefix(names, "out ") ? "out" : "in";
    direction = remove_prefix(names, "inout ") ? "inout" : direction;
    Operand operand = OperandReader(slots, lookup).read(direction, classes);
    for (std::string_view name : split(names, ',')) {
      operand.is_optional = remove_suffix(name, "?");
      operand.name = trim(name);
      operands.push_back(operand);
    }
  }
  return operands;
}

}  // namespace warpsmith::specgen
