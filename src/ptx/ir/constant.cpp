#include "ptx/ir/constant.hpp"

#include <array>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = Constant::Class;

[[noreturn]] void refuse_constant(Node node, std::string message) {
  throw Error(node.diagnose(FindingKind::constant, std::move(message)));
}

Constant truth(bool value) {
  return {Class::signed_integer, value ? 1U : 0U};
}

Constant from_real(double value) {
  return {Class::real, std::bit_cast<std::uint64_t>(value)};
}

std::uint64_t read_digits(Node literal, std::string_view digits, int base) {
  const auto value = parse_number<std::uint64_t>(digits, base);
  if (!value) {
    refuse_constant(literal,
                    fmt::format("'{}' is not a 64-bit number in base {}", literal.text(), base));
  }
  return *value;
}

Constant integer_literal(Node literal) {
  std::string_view digits = literal.text();
  const bool has_suffix = digits.ends_with('U');
  digits.remove_suffix(has_suffix ? 1 : 0);
  int base = digits.size() > 1 && digits[0] == '0' ? 8 : 10;
  if (base == 8 && digits[1] > '9') {
    base = digits[1] == 'x' || digits[1] == 'X' ? 16 : 2;
    digits.remove_prefix(2);
  }
  const std::uint64_t value = read_digits(literal, digits, base);
  const bool is_unsigned = has_suffix || value >> 63U != 0;
  return {is_unsigned ? Class::unsigned_integer : Class::signed_integer, value};
}

Constant real_literal(Node literal) {
  const std::string_view text = literal.text();
  if (text.starts_with("0f") || text.starts_with("0F")) {
    return {Class::single, read_digits(literal, text.substr(2), 16)};
  }
  if (text.starts_with("0d") || text.starts_with("0D")) {
    return {Class::real, read_digits(literal, text.substr(2), 16)};
  }
  const auto value = parse_number<double>(text);
  if (!value) {
    refuse_constant(literal, fmt::format("'{}' is outside the range of f64", text));
  }
  return from_real(*value);
}

Constant apply_unary(Node op, Constant a) {
  if (op.text() == "+") {
    return a;
  }
  if (op.text() == "-") {
    const std::uint64_t sign = std::uint64_t{1} << (a.of == Class::single ? 31U : 63U);
    return {a.of, a.is_integer() ? 0 - a.bits : a.bits ^ sign};
  }
  if (!a.is_integer()) {
    refuse_constant(op, fmt::format("'{}' needs an integer", op.text()));
  }
  return op.text() == "!" ? truth(a.bits == 0) : Constant{Class::unsigned_integer, ~a.bits};
}

template <class T>
std::optional<Constant> compare(std::string_view op, T a, T b) {
  if (op == "==" || op == "!=") {
    return truth((a == b) == (op == "=="));
  }
  if (op == "<" || op == "<=") {
    return truth(op == "<" ? a < b : a <= b);
  }
  if (op == ">" || op == ">=") {
    return truth(op == ">" ? a > b : a >= b);
  }
  return std::nullopt;
}

template <class T>
std::optional<T> arithmetic(std::string_view op, T a, T b) {
  if (op == "+" || op == "-") {
    return op == "+" ? a + b : a - b;
  }
  return op == "*" ? std::optional(a * b) : std::nullopt;
}

Constant apply_to_reals(Node op, double a, double b) {
  if (const auto compared = compare(op.text(), a, b)) {
    return *compared;
  }
  if (const auto result = op.text() == "/" ? a / b : arithmetic(op.text(), a, b)) {
    return from_real(*result);
  }
  refuse_constant(op, fmt::format("'{}' needs integers", op.text()));
}

Constant divide(Node op, Constant a, Constant b, Class of) {
  if (b.bits == 0) {
    refuse_constant(op, "division by zero in a constant expression");
  }
  if (op.text() == "%") {
    return {Class::unsigned_integer, a.bits % b.bits};
  }
  if (of == Class::unsigned_integer) {
    return {of, a.bits / b.bits};
  }
  return {of,
          b.integer() == -1 ? 0 - a.bits : static_cast<std::uint64_t>(a.integer() / b.integer())};
}

Constant shift(std::string_view op, Constant a, std::uint64_t amount) {
  amount %= 64;
  if (op == "<<") {
    return {a.of, a.bits << amount};
  }
  const auto arithmetic_shift = static_cast<std::uint64_t>(a.integer() >> amount);
  return {a.of, a.of == Class::signed_integer ? arithmetic_shift : a.bits >> amount};
}

Constant apply_to_integers(Node op, Constant a, Constant b) {
  const std::string_view text = op.text();
  const bool is_signed = a.of == Class::signed_integer && b.of == Class::signed_integer;
  const Class of = is_signed ? Class::signed_integer : Class::unsigned_integer;
  if (const auto compared =
          is_signed ? compare(text, a.integer(), b.integer()) : compare(text, a.bits, b.bits)) {
    return *compared;
  }
  if (const auto result = arithmetic(text, a.bits, b.bits)) {
    return {of, *result};
  }
  if (text == "/" || text == "%") {
    return divide(op, a, b, of);
  }
  if (text == "<<" || text == ">>") {
    return shift(text, a, b.bits);
  }
  if (text == "&&" || text == "||") {
    return truth(text == "&&" ? a.bits != 0 && b.bits != 0 : (a.bits | b.bits) != 0);
  }
  if (text == "&") {
    return {Class::unsigned_integer, a.bits & b.bits};
  }
  return {Class::unsigned_integer, text == "|" ? a.bits | b.bits : a.bits ^ b.bits};
}

Constant apply(Node op, Constant a, Constant b) {
  if (a.is_integer() != b.is_integer()) {
    refuse_constant(op, "a constant expression cannot mix integers and floats");
  }
  return a.is_integer() ? apply_to_integers(op, a, b) : apply_to_reals(op, a.real(), b.real());
}

// Evaluates by precedence climbing. `op` advances over the operators of the infix expression.
std::optional<Constant> evaluate_row(std::optional<Constant> left, Node& op, int lowest) {
  while (left && op && precedence(op.text()) >= lowest) {
    const Node current = op;
    const std::optional<Constant> first = evaluate(op.next());
    op = op.next().next();
    const std::optional<Constant> right = evaluate_row(first, op, precedence(current.text()) + 1);
    left = right ? std::optional(apply(current, *left, *right)) : std::nullopt;
  }
  return left;
}

std::optional<Constant> evaluate_prefixed(Node node) {
  const std::optional<Constant> value = evaluate(node.last());
  if (!value || node.kind() == Kind::unary) {
    return value ? std::optional(apply_unary(node.first(), *value)) : std::nullopt;
  }
  const std::string_view type = node.child(Kind::word).text();
  if (!value->is_integer() || (type != ".s64" && type != ".u64")) {
    refuse_constant(node, "a cast can only convert an integer to .s64 or .u64");
  }
  return Constant{type == ".s64" ? Class::signed_integer : Class::unsigned_integer, value->bits};
}

}  // namespace

double Constant::real() const {
  return of == Class::single ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                             : std::bit_cast<double>(bits);
}

std::uint64_t Constant::bits_as(Type type) const {
  if (type == pred) {
    return bits != 0 ? 1 : 0;
  }
  if (is_integer() && !is_float(type)) {
    return bits;
  }
  if (size_of(type) == 4 && of == Class::single) {
    return bits;
  }
  const double value = is_integer() ? static_cast<double>(integer()) : real();
  return size_of(type) == 8 ? std::bit_cast<std::uint64_t>(value)
                            : encode_float(size_of(type) == 4 ? f32 : f16, value);
}

std::vector<Node> initial_values(Node initializer) {
  if (initializer.kind() != Kind::vector) {
    return initializer ? std::vector{initializer} : std::vector<Node>();
  }
  std::vector<Node> values;
  for (const Node item : items(initializer)) {
    std::ranges::copy(initial_values(item), std::back_inserter(values));
  }
  return values;
}

int precedence(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, int>, 18> levels = {{
      {"+", 9},
      {"-", 9},
      {"|", 3},
      {"*", 10},
      {"/", 10},
      {"%", 10},
      {"<<", 8},
      {">>", 8},
      {"<", 7},
      {">", 7},
      {"<=", 7},
      {">=", 7},
      {"==", 6},
      {"!=", 6},
      {"&", 5},
      {"^", 4},
      {"&&", 2},
      {"||", 1},
  }};
  for (const auto& [op, level] : levels) {
    if (op == text) {
      return level;
    }
  }
  return 0;
}

std::optional<Constant> evaluate(Node expression) {
  switch (expression.kind()) {
    case Kind::integer:
      return integer_literal(expression);
    case Kind::real:
      return real_literal(expression);
    case Kind::name:
      return expression.text() == "WARP_SZ" ? std::optional(Constant{Class::signed_integer, 32})
                                            : std::nullopt;
    case Kind::list: {
      const Node inner = expression.first().next();
      return inner.next().text() == ")" ? evaluate(inner) : std::nullopt;
    }
    case Kind::unary:
    case Kind::cast:
      return evaluate_prefixed(expression);
    case Kind::infix: {
      Node op = expression.first().next();
      const std::optional<Constant> value = evaluate_row(evaluate(expression.first()), op, 1);
      return op ? std::nullopt : value;
    }
    case Kind::conditional: {
      const std::optional<Constant> condition = evaluate(expression.first());
      const Node if_true = expression.first().next().next();
      return condition ? evaluate(condition->bits != 0 ? if_true : expression.last()) : condition;
    }
    default:
      return std::nullopt;
  }
}

std::uint64_t evaluate_size(Node expression) {
  const std::optional<Constant> value = evaluate(expression);
  if (!value || !value->is_integer() || value->integer() < 0) {
    refuse_constant(expression, "expected a constant integer of 0 or more");
  }
  return value->bits;
}

std::optional<std::int64_t> trailing_offset(Node row) {
  Node op = row.first().next();
  if (op.text() != "+" && op.text() != "-") {
    return std::nullopt;
  }
  const std::optional<Constant> offset = evaluate_row(Constant{}, op, 1);
  return offset && !op ? std::optional(offset->integer()) : std::nullopt;
}

std::optional<Displacement> displacement(Node expression) {
  const Node nothing = expression.child(Kind::null);
  if (const std::optional<Constant> absolute = evaluate(expression)) {
    return absolute->is_integer() ? std::optional(Displacement{nothing, absolute->integer()})
                                  : std::nullopt;
  }
  if (expression.kind() == Kind::name) {
    return Displacement{expression};
  }
  const Node base = expression.first();
  if (expression.kind() != Kind::infix || base.kind() != Kind::name) {
    return std::nullopt;
  }
  const std::optional<std::int64_t> offset = trailing_offset(expression);
  return offset ? std::optional(Displacement{base, *offset}) : std::nullopt;
}

}  // namespace warpsmith::ptx
