#include "amdgcn/ir/symbols.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/operators.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Value = std::optional<std::int64_t>;

std::int64_t wrapped(std::uint64_t bits) {
  return static_cast<std::int64_t>(bits);
}

// A true comparison is -1, as in GNU as.
std::int64_t compare(std::string_view op, std::int64_t a, std::int64_t b) {
  const bool holds = (a < b && (op.starts_with('<') || op == "!=")) ||
                     (a > b && (op.starts_with('>') || op == "!=" || op == "<>")) ||
                     (a == b && op.ends_with('=') && op != "!=");
  return holds ? -1 : 0;
}

std::int64_t apply(Node spelled, std::int64_t a, std::int64_t b) {
  const std::string_view op = spelled.text();
  const auto left = static_cast<std::uint64_t>(a);
  const auto right = static_cast<std::uint64_t>(b);
  if (op == "&&" || op == "||") {
    const bool holds = op == "&&" ? a != 0 && b != 0 : a != 0 || b != 0;
    return holds ? 1 : 0;
  }
  if (op == "<<" || op == ">>") {
    return wrapped(op == "<<" ? left << (right % 64) : left >> (right % 64));
  }
  if (precedence_of(op) == precedence_of("==")) {
    return compare(op, a, b);
  }
  if ((op == "/" || op == "%") && b == 0) {
    fail_at(spelled, "this divides by zero");
  }
  switch (op[0]) {
    case '+':
      return wrapped(left + right);
    case '-':
      return wrapped(left - right);
    case '*':
      return wrapped(left * right);
    case '/':
      return b == -1 ? wrapped(0 - left) : a / b;
    case '%':
      return b == -1 ? 0 : a % b;
    case '&':
      return a & b;
    case '^':
      return a ^ b;
    default:
      return op == "|" ? a | b : a | ~b;
  }
}

// Evaluates the functions that the compiler uses for a kernel's resource counts. Other functions
// are left to the assembler.
Value apply_function(std::string_view name, const std::vector<std::int64_t>& values) {
  if (name == "max" && !values.empty()) {
    return std::ranges::max(values);
  }
  if (name == "or") {
    std::int64_t bits = 0;
    std::ranges::for_each(values, [&](std::int64_t value) { bits |= value; });
    return bits;
  }
  const bool is_small_pair = values.size() == 2 && std::ranges::all_of(values, [](auto value) {
                               return value >= 0 && value <= std::numeric_limits<int>::max();
                             });
  if (name == "alignto" && is_small_pair && values[1] > 0) {
    return (values[0] + values[1] - 1) / values[1] * values[1];
  }
  if (name == "totalnumvgprs" && is_small_pair) {
    return values[0] > 0 ? (values[1] + 3) / 4 * 4 + values[0] : values[1];
  }
  return std::nullopt;
}

Value character_of(std::string_view text) {
  constexpr std::string_view escapes = "tnbfr";
  constexpr std::string_view escaped = "\t\n\b\f\r";
  if (text.size() == 4 && text[1] == '\\') {
    return contains(escapes, text[2]) ? escaped[escapes.find(text[2])] : text[2];
  }
  return text.size() == 3 ? Value(text[1]) : std::nullopt;
}

}  // namespace

void fail_at(Node node, const std::string& message) {
  throw Error(node.diagnose(FindingKind::expression, message));
}

std::vector<Node> arguments_of(Node group) {
  std::vector<Node> arguments;
  for (Node node = group.first().next(); node; node = node.next()) {
    if (node.text() != "," && (node.next() || group.kind() != Kind::list)) {
      arguments.push_back(node);
    }
  }
  return arguments;
}

std::optional<double> real_of(Node number) {
  const std::string text = lower_case(number.text());
  std::string_view digits = text;
  const bool is_hexadecimal = remove_prefix(digits, "0x");
  if (digits.find_first_of(is_hexadecimal ? "p" : ".e") == std::string_view::npos) {
    return std::nullopt;
  }
  return parse_number<double>(digits,
                              is_hexadecimal ? std::chars_format::hex : std::chars_format::general);
}

std::optional<std::int64_t> integer_of(Node number) {
  if (number.text().starts_with('\'') && character_of(number.text())) {
    return character_of(number.text());
  }
  const std::string text = lower_case(number.text());
  std::string_view digits(text.data(), text.find_last_not_of("ul") + 1);
  int base = digits.size() > 1 && digits[0] == '0' ? 8 : 10;
  if (remove_prefix(digits, "0x")) {
    base = 16;
  } else if (digits.size() > 2 && remove_prefix(digits, "0b")) {
    base = 2;
  }
  if (const auto bits = parse_number<std::uint64_t>(digits, base)) {
    return wrapped(*bits);
  }
  const bool is_local_label = (text.ends_with('f') || text.ends_with('b')) &&
                              std::all_of(text.begin(), text.end() - 1, is_digit);
  if (!is_local_label && !real_of(number)) {
    fail_at(number, fmt::format("{} is not a valid 64-bit number", number.text()));
  }
  return std::nullopt;
}

class Symbols::Evaluator {
 public:
  explicit Evaluator(const Symbols& symbols) : symbols_(symbols) {}

  // A symbol has no value if it is defined in terms of itself, or through too long a chain.
  Value symbol(std::string_view name) {
    const auto found = symbols_.symbols_.find(name);
    if (found == symbols_.symbols_.end() || !found->second.expression) {
      return found == symbols_.symbols_.end() ? std::nullopt : found->second.value;
    }
    const auto [known, is_new] = followed_.try_emplace(&found->second);
    if (is_new && depth_ < max_depth) {
      known->second = value(*found->second.expression);
    }
    return known->second;
  }

  Value value(Node node) {
    ++depth_;
    const Value result = value_by_kind(node);
    --depth_;
    return result;
  }

 private:
  static constexpr int max_depth = 512;

  Value value_by_kind(Node node) {
    switch (node.kind()) {
      case Kind::number:
        return number(node);
      case Kind::name:
      case Kind::string:
        return symbol(node.text());
      case Kind::unary:
        return unary(node);
      case Kind::infix: {
        Node next = node.first();
        return infix(next, 1);
      }
      case Kind::call:
        return call(node);
      default:
        break;
    }
    const std::vector<Node> inner = arguments_of(node);
    if (node.kind() != Kind::list || node.first().text() != "(" || inner.size() != 1) {
      fail_at(node, "expected a number, a symbol or an expression of them");
    }
    return value(inner[0]);
  }

  // In an expression, a real number stands for the bits of its double.
  static Value number(Node node) {
    const Value integer = integer_of(node);
    const std::optional<double> real = integer ? std::nullopt : real_of(node);
    return real ? Value(std::bit_cast<std::int64_t>(*real)) : integer;
  }

  Value unary(Node node) {
    const Value operand = value(node.last());
    const std::string_view op = node.first().text();
    if (!operand || op == "+") {
      return operand;
    }
    if (op == "!") {
      return *operand == 0 ? 1 : 0;
    }
    return op == "~" ? ~*operand : wrapped(0 - static_cast<std::uint64_t>(*operand));
  }

  // Leaves `next` at the first operator that binds less tightly.
  Value infix(Node& next, int least_precedence) {
    Value left = value(std::exchange(next, next.next()));
    while (next && precedence_of(next.text()) >= least_precedence) {
      const Node op = std::exchange(next, next.next());
      if (!next) {
        fail_at(op, fmt::format("nothing follows this '{}'", op.text()));
      }
      const Value right = infix(next, precedence_of(op.text()) + 1);
      left = left && right ? Value(apply(op, *left, *right)) : std::nullopt;
    }
    return left;
  }

  Value call(Node node) {
    std::vector<std::int64_t> values;
    for (const Node argument : arguments_of(node.last())) {
      const Value one = value(argument);
      if (!one) {
        return std::nullopt;
      }
      values.push_back(*one);
    }
    if (node.first().text() == "extrasgprs" && values.size() == 3) {
      return extra_sgprs(values[0] != 0, values[1] != 0, values[2] != 0);
    }
    return apply_function(node.first().text(), values);
  }

  // On gfx9 the three register pairs are consecutive, and from gfx942 on the last is always
  // reserved.
  Value extra_sgprs(bool has_vcc, bool has_flat_scratch, bool has_xnack_mask) {
    if (symbol(".amdgcn.gfx_generation_number") != 9) {
      return std::nullopt;
    }
    const bool is_always_set_aside = symbol(".amdgcn.gfx_generation_minor") >= 4;
    return std::max(
        {has_vcc ? 2 : 0, has_xnack_mask ? 4 : 0, has_flat_scratch || is_always_set_aside ? 6 : 0});
  }

  const Symbols& symbols_;
  std::map<const Symbol*, Value> followed_;
  int depth_ = 0;
};

bool Symbols::is_label(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found != symbols_.end() && !found->second.value && !found->second.expression;
}

void Symbols::set(std::string_view name, std::int64_t value) {
  symbols_[std::string(name)] = {value};
}

void Symbols::define_label(std::string_view name) {
  symbols_[std::string(name)] = {};
}

void Symbols::assign(std::string_view name, Node expression, std::shared_ptr<const void> owner) {
  const Value value = evaluate(expression);
  Symbol assigned = {.value = value, .assignments = assignments_of(name) + 1};
  if (!value) {
    assigned.expression = expression;
    assigned.owner = std::move(owner);
    // `.` is the current address, so an expression that uses it cannot be moved to another line.
    bool has_dot = false;
    for_each_token(expression, [&](Node token) { has_dot = has_dot || token.text() == "."; });
    assigned.spelling = has_dot ? "" : spelling_of(expression);
  }
  symbols_[std::string(name)] = std::move(assigned);
}

int Symbols::assignments_of(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? 0 : found->second.assignments;
}

std::string Symbols::spelling_of(std::string_view name) const {
  const auto found = symbols_.find(name);
  if (found == symbols_.end()) {
    return "";
  }
  return found->second.value ? std::to_string(*found->second.value) : found->second.spelling;
}

std::string Symbols::spelling_of(Node expression) const {
  constexpr std::size_t most_bytes = 1000;
  std::string text;
  bool is_whole = true;
  for_each_token(expression, [&](Node token) {
    const bool is_set = is_defined(token.text()) && !is_label(token.text());
    const std::string part = is_set ? spelling_of(token.text()) : std::string(token.text());
    is_whole = is_whole && !part.empty() && text.size() + part.size() < most_bytes;
    if (is_whole) {
      text += is_set && !std::ranges::all_of(part, is_name_character) ? "(" + part + ")" : part;
    }
  });
  return is_whole ? text : "";
}

Value Symbols::value_of(std::string_view name) const {
  return Evaluator(*this).symbol(name);
}

Value Symbols::evaluate(Node expression) const {
  return Evaluator(*this).value(expression);
}

std::int64_t Symbols::require(Node expression) const {
  if (const Value value = evaluate(expression)) {
    return *value;
  }
  for_each_token(expression, [&](Node token) {
    if (token.kind() == Kind::name && !is_defined(token.text())) {
      std::vector<std::string> names;
      names.reserve(symbols_.size());
      for (const auto& [name, symbol] : symbols_) {
        names.push_back(name);
      }
      fail_at(token, fmt::format("'{}' is not defined before this line{}", token.text(),
                                 suggestion(token.text(), names)));
    }
  });
  fail_at(expression, "this must have a value here, but depends on a label or a later symbol");
}

}  // namespace warpsmith::amdgcn
