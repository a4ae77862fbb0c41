#include "amdgcn/ir/read_operands.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/registers.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Is = Operand::Kind;

[[noreturn]] void refuse(Node node, const std::string& message) {
  throw Error(node.diagnose(FindingKind::operand, message));
}

Registers within(Node node, std::string_view prefix, std::int64_t first, std::int64_t last) {
  const Registers bank = bank_named(prefix).value();
  if (first > last) {
    refuse(node, fmt::format("the range {}[{}:{}] runs backwards", prefix, first, last));
  }
  if (first < 0 || last >= bank.count) {
    refuse(node, fmt::format("there is no {0}{1}: they run from {0}0 to {0}{2}", prefix,
                             first < 0 ? first : last, bank.count - 1));
  }
  return {bank.file, bank.first + static_cast<int>(first), static_cast<int>(last - first + 1)};
}

std::optional<Registers> registers_named(Node name) {
  const std::string_view text = name.text();
  const std::string_view prefix(text.begin(), std::ranges::find_if(text, is_digit));
  const auto number = parse_number<std::int64_t>(text.substr(prefix.size()));
  return number && bank_named(prefix) ? within(name, prefix, *number, *number)
                                      : special_named(text);
}

// `[s0, s1]` and `[exec_lo, exec_hi]` are other spellings of a range.
std::optional<Registers> joined(const std::vector<Operand>& elements) {
  std::optional<Registers> all;
  for (const Operand& element : elements) {
    const Registers next = element.registers;
    const bool follows = !all || (next.file == all->file && next.first == all->first + all->count);
    if (element.kind != Is::registers || next.count != 1 || !follows) {
      return std::nullopt;
    }
    all = {next.file, all ? all->first : next.first, all ? all->count + 1 : 1};
  }
  return all;
}

class OperandReader {
 public:
  OperandReader(Node statement, const Symbols& symbols)
      : line_start_(line_start_of(statement.first())), symbols_(symbols) {}

  std::vector<Operand> all(Node group) const {
    std::vector<Operand> operands;
    bool may_have_comma = false;
    for (Node node = group.first().next(); node; node = node.next()) {
      if (node.text() == "," && may_have_comma) {
        may_have_comma = false;
      } else if (group.kind() != Kind::list || node.next()) {
        add(node, operands);
        may_have_comma = true;
      }
    }
    return operands;
  }

 private:
  static const char* line_start_of(Node mnemonic) {
    const std::string_view trivia = mnemonic.trivia();
    return trivia.data() + (trivia.find_last_of("\r\n") + 1);
  }

  // `vmcnt(0) & lgkmcnt(0)` is two operands.
  void add(Node node, std::vector<Operand>& operands) const {
    const bool joins_calls = node.kind() == Kind::infix && node.first().kind() == Kind::call &&
                             node.first().next().text() == "&" && !symbols_.evaluate(node.first());
    if (!joins_calls) {
      operands.push_back(operand(node));
      return;
    }
    for (Node part = node.first(); part; part = part.next().next()) {
      operands.push_back(operand(part));
      if (part.next() && (part.next().text() != "&" || !part.next().next())) {
        refuse(part.next(), "only '&' joins counters, and another must follow it");
      }
    }
  }

  Operand operand(Node node) const {
    Operand read = operand_by_kind(node);
    read.column = static_cast<int>(node.first_token().text().data() - line_start_) + 1;
    return read;
  }

  Operand operand_by_kind(Node node) const {
    switch (node.kind()) {
      case Kind::name:
        return named(node);
      case Kind::number:
        return number(node);
      case Kind::string:
        return {.kind = Is::string, .name = std::string(unquoted(node))};
      case Kind::subscript:
        return {Is::registers, range(node)};
      case Kind::call:
        return call(node);
      case Kind::modifier:
        return modifier(node);
      case Kind::absolute:
        return absolute(node);
      case Kind::unary:
        return unary(node);
      case Kind::list:
        return node.first().text() == "(" ? expression(node) : list(node);
      case Kind::infix:
        return expression(node);
      default:
        refuse(node, fmt::format("expected an operand, but found '{}'", node.text()));
    }
  }

  Operand named(Node node) const {
    if (const std::optional<Registers> registers = registers_named(node)) {
      return {Is::registers, *registers};
    }
    Operand read = expression(node);
    const bool is_word = read.kind == Is::symbolic && !contains(node.text(), '@');
    read.kind = is_word ? Is::name : read.kind;
    read.name = node.text();
    return read;
  }

  static Operand number(Node node) {
    if (const std::optional<std::int64_t> integer = integer_of(node)) {
      return {.integer = *integer};
    }
    const std::optional<double> real = real_of(node);
    return {.kind = real ? Is::real : Is::name,
            .real = real.value_or(0),
            .name = std::string(node.text())};
  }

  Operand expression(Node node) const {
    for_each_token(node, [&](Node token) {
      if (token.kind() == Kind::name && !node.is_token() && registers_named(token)) {
        refuse(token, "a register cannot be part of an expression; write v[n + 1], or add a comma");
      }
    });
    const std::optional<std::int64_t> value = symbols_.evaluate(node);
    if (value) {
      return {.integer = *value};
    }
    return {.kind = Is::symbolic, .unresolved = node, .spelling = symbols_.spelling_of(node)};
  }

  Registers range(Node node) const {
    const std::string_view prefix = node.first().text();
    const std::vector<Node> parts = arguments_of(node.last());
    if (!bank_named(prefix) ||
        (parts.size() != 1 && (parts.size() != 3 || parts[1].text() != ":"))) {
      refuse(node, "expected registers, such as v[4:7], s[2] or a[n:n+3]");
    }
    return within(node, prefix, symbols_.require(parts.front()), symbols_.require(parts.back()));
  }

  Operand call(Node node) const {
    const std::string name(node.first().text());
    std::vector<Operand> arguments = all(node.last());
    const bool is_wrapper = name == "abs" || name == "neg" || name == "sext" || name == "lit";
    if (!is_wrapper) {
      const bool is_function = (name == "max" || name == "or" || name == "alignto");
      return is_function
                 ? expression(node)
                 : Operand{.kind = Is::call, .name = name, .arguments = std::move(arguments)};
    }
    if (arguments.size() != 1 || arguments[0].is_negated || arguments[0].is_sign_extended ||
        (arguments[0].is_absolute && name != "neg")) {
      refuse(node, fmt::format("{}() takes one register or number", name));
    }
    Operand inner = std::move(arguments[0]);
    inner.is_absolute = inner.is_absolute || name == "abs";
    inner.is_negated = name == "neg";
    inner.is_sign_extended = name == "sext";
    inner.is_literal = inner.is_literal || name == "lit";
    return inner;
  }

  Operand modifier(Node node) const {
    if (node.last().text() == ":") {
      refuse(node, fmt::format("'{}:' needs a value", node.first().text()));
    }
    return {.kind = Is::modifier,
            .name = std::string(node.first().text()),
            .arguments = {operand(node.last())}};
  }

  Operand absolute(Node node) const {
    Operand inner = operand(node.first().next());
    if (node.last().text() != "|" || inner.is_absolute || inner.is_negated) {
      refuse(node, "expected one register or number between two '|'");
    }
    inner.is_absolute = true;
    return inner;
  }

  Operand unary(Node node) const {
    if (node.first().text() != "-") {
      return expression(node);
    }
    Operand inner = operand(node.last());
    if (inner.is_negated || (node.last().kind() == Kind::unary && inner.kind == Is::real)) {
      refuse(node, "two signs are ambiguous here; write neg(...)");
    }
    if (inner.kind == Is::registers || inner.is_absolute) {
      inner.is_negated = true;
      return inner;
    }
    inner.real = -inner.real;
    return inner.kind == Is::real ? inner : expression(node);
  }

  Operand list(Node node) const {
    std::vector<Operand> elements = all(node);
    if (const std::optional<Registers> registers = joined(elements)) {
      return {Is::registers, *registers};
    }
    return {.kind = Is::list, .arguments = std::move(elements)};
  }

  const char* line_start_;
  const Symbols& symbols_;
};

}  // namespace

Instruction read_instruction(Node statement, const Symbols& symbols) {
  return {lower_case(statement.first().text()), OperandReader(statement, symbols).all(statement)};
}

}  // namespace warpsmith::amdgcn
