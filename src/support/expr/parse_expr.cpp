#include "support/expr/parse_expr.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/expr/expr_node.hpp"
#include "warpsmith/support/signature.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

constexpr std::string_view resident_clusters_name = "resident_clusters()";

struct Infix {
  std::string_view spelling;
  int precedence;
  Operator op;
};

// An operator must be listed before any operator that is a prefix of it, such as `<<` before `<`.
constexpr std::array<Infix, 18> infixes = {{{"||", 1, Operator::bit_or},
                                            {"&&", 2, Operator::bit_and},
                                            {"|", 3, Operator::bit_or},
                                            {"^", 4, Operator::bit_xor},
                                            {"&", 5, Operator::bit_and},
                                            {"==", 6, Operator::equal},
                                            {"!=", 6, Operator::not_equal},
                                            {"<<", 8, Operator::shift_left},
                                            {">>", 8, Operator::shift_right},
                                            {"<=", 7, Operator::less_equal},
                                            {">=", 7, Operator::greater_equal},
                                            {"<", 7, Operator::less},
                                            {">", 7, Operator::greater},
                                            {"+", 9, Operator::add},
                                            {"-", 9, Operator::subtract},
                                            {"*", 10, Operator::multiply},
                                            {"/", 10, Operator::divide},
                                            {"%", 10, Operator::remainder}}};

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool starts_with_digit(std::string_view word) {
  return std::isdigit(static_cast<unsigned char>(word[0])) != 0;
}

// Builds the node directly. The overloaded operators would enforce a kernel's type rules, and the
// text has no syntax for types.
Expr combine(Operator op, std::vector<Expr> operands) {
  return make_expr({Operation{op, s64, std::move(operands)}, is_comparison(op) ? pred : s64});
}

Expr truth_of(const Expr& value) {
  const bool is_plain = value.type() == pred || known(value);
  return is_plain ? cast(pred, value) : combine(Operator::not_equal, {value, 0});
}

Expr apply(const Infix& infix, const Expr& left, const Expr& right) {
  if (infix.spelling == "&&") {
    return truth_of(left) && truth_of(right);
  }
  if (infix.spelling == "||") {
    return truth_of(left) || truth_of(right);
  }
  return combine(infix.op, {left, right});
}

class ExprParser {
 public:
  explicit ExprParser(std::string_view text) : text_(text), rest_(trim(text)) {}

  Expr whole() {
    const Expr expr = expression(1);
    if (!rest_.empty()) {
      fail("expected an operator");
    }
    return expr;
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw Error(FindingKind::signature,
                fmt::format("{} at character {}", problem,
                            rest_.empty() ? text_.size() + 1 : rest_.data() - text_.data() + 1));
  }

  bool accept(std::string_view token) {
    const bool is_there = remove_prefix(rest_, token);
    rest_ = trim(rest_);
    return is_there;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail(fmt::format("expected '{}'", token));
    }
  }

  Expr expression(int least_precedence) {
    Expr left = term();
    while (true) {
      const auto* infix = std::ranges::find_if(
          infixes, [&](const Infix& candidate) { return rest_.starts_with(candidate.spelling); });
      if (infix == infixes.end() || infix->precedence < least_precedence) {
        return left;
      }
      expect(infix->spelling);
      left = apply(*infix, left, expression(infix->precedence + 1));
    }
  }

  Expr term() {
    // This also bounds the parser's recursion depth.
    if (++terms_ > most_stored_terms) {
      fail(fmt::format("the expression has over {} terms", most_stored_terms));
    }
    if (accept("(")) {
      const Expr inner = expression(1);
      expect(")");
      return inner;
    }
    if (accept("!")) {
      return !truth_of(term());
    }
    if (accept("~")) {
      return combine(Operator::bit_xor, {term(), -1});
    }
    if (accept("-")) {
      const Expr operand = term();
      return operand.node().literal_type ? -operand : combine(Operator::negate, {operand});
    }
    return word();
  }

  Expr word() {
    const std::string_view name(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
    if (name.empty()) {
      fail("expected a number or a symbol");
    }
    const std::optional<std::int64_t> number = parse_number<std::int64_t>(name);
    if (starts_with_digit(name) && !number) {
      fail("expected a decimal integer below 2^63");
    }
    expect(name);
    if (number) {
      return *number;
    }
    return accept("(") ? call(name) : symbol(std::string(name));
  }

  std::vector<Expr> arguments(std::size_t count) {
    std::vector<Expr> values;
    while (values.size() < count) {
      expect(values.empty() ? "" : ",");
      values.push_back(expression(1));
    }
    expect(")");
    return values;
  }

  Expr call(std::string_view name) {
    if (name == "min" || name == "max") {
      return combine(name == "min" ? Operator::min : Operator::max, arguments(2));
    }
    if (name == "select") {
      return combine(Operator::select, arguments(3));
    }
    if (name == "ceil_div") {
      return combine(Operator::ceil_div, arguments(2));
    }
    if (name != "resident_clusters") {
      fail(fmt::format("'{}' is not min, max, select, ceil_div or resident_clusters,", name));
    }
    arguments(0);
    return resident_clusters();
  }

  std::string_view text_;
  std::string_view rest_;
  std::size_t terms_ = 0;
};

}  // namespace

Expr resident_clusters() {
  return symbol(std::string(resident_clusters_name));
}

Expr parse_expr(std::string_view text) {
  return ExprParser(text).whole();
}

std::string stored_text(const Expr& formula) {
  if (formula.node().terms > most_spelled_nodes) {
    throw Error(FindingKind::signature,
                fmt::format("a formula of over {} terms cannot be stored", most_stored_terms));
  }
  std::string text = to_string(formula);
  try {
    parse_expr(text);
  } catch (const Error& error) {
    throw Error(FindingKind::signature, fmt::format("the formula {} cannot be stored: {}", text,
                                                    error.diagnostic().message));
  }
  return text;
}

bool is_symbol_name(std::string_view name) {
  return name == resident_clusters_name || (!name.empty() && !starts_with_digit(name) &&
                                            std::ranges::all_of(name, is_word_character));
}

}  // namespace warpsmith
