// A macro or a directive can take any tokens, so only brackets have to match. Anything that is not
// an operand is kept as stray punctuation, for `check` to judge.
#include <fmt/core.h>

#include "amdgcn/ir/operators.hpp"
#include "amdgcn/ir/token_stream.hpp"

namespace warpsmith::amdgcn {
namespace {

// Returns 0 unless `opener` is an opening bracket.
constexpr char closer_of(char opener) {
  switch (opener) {
    case '(':
      return ')';
    case '[':
      return ']';
    default:
      return opener == '{' ? '}' : '\0';
  }
}

constexpr bool is_closer(char symbol) {
  return symbol == ')' || symbol == ']' || symbol == '}';
}

class OperandParser {
 public:
  explicit OperandParser(TokenStream& stream) : in_(stream) {}

  // Within `[]`, a colon separates the ends of a range.
  void items(NodeId group, bool has_modifiers) {
    while (!in_.is_statement_over() && !is_closer(in_.symbol())) {
      in_.append(group, starts_term() ? expression(has_modifiers) : in_.take());
    }
  }

 private:
  bool starts_term() const {
    const char symbol = in_.symbol();
    const bool is_prefix =
        symbol == '|' || symbol == '-' || symbol == '+' || symbol == '~' || symbol == '!';
    return !in_.is_statement_over() &&
           (in_.kind() != Kind::punctuation || is_prefix || closer_of(symbol) != 0);
  }

  bool is_at_infix() const {
    return !in_.is_statement_over() && in_.kind() == Kind::punctuation && !in_.is_at(',') &&
           precedence_of(in_.text()) > 0;
  }

  NodeId expression(bool has_modifiers) {
    const NodeId first = term(has_modifiers);
    if (!is_at_infix()) {
      return first;
    }
    const NodeId row = in_.group(Kind::infix, {first});
    while (is_at_infix()) {
      in_.append(row, in_.take());
      if (!starts_term()) {
        break;
      }
      in_.append(row, term(false));
    }
    return row;
  }

  NodeId term(bool has_modifiers) {
    const TokenStream::Level level(in_);
    if (in_.kind() == Kind::name) {
      return named(has_modifiers);
    }
    if (closer_of(in_.symbol()) != 0) {
      return list();
    }
    const bool is_prefix = in_.kind() == Kind::punctuation;
    const bool is_bar = in_.is_at('|');
    const NodeId first = in_.take();
    if (!is_prefix || !starts_term()) {
      return first;
    }
    const NodeId made = in_.group(is_bar ? Kind::absolute : Kind::unary, {first, term(false)});
    if (is_bar && in_.is_at('|')) {
      in_.append(made, in_.take());
    }
    return made;
  }

  NodeId named(bool has_modifiers) {
    const NodeId name = in_.take();
    if (in_.is_at('(') || in_.is_at('[')) {
      const Kind kind = in_.is_at('(') ? Kind::call : Kind::subscript;
      return in_.group(kind, {name, list()});
    }
    if (!has_modifiers || !in_.is_at(':')) {
      return name;
    }
    const NodeId modifier = in_.group(Kind::modifier, {name, in_.take()});
    if (starts_term()) {
      in_.append(modifier, expression(false));
    }
    return modifier;
  }

  NodeId list() {
    const std::size_t start = in_.offset();
    const char opener = in_.text()[0];
    const char closer = closer_of(opener);
    const NodeId made = in_.group(Kind::list, {in_.take()});
    items(made, opener != '[');
    if (!in_.is_at(closer)) {
      in_.fail_at(start, fmt::format("this '{}' has no '{}' in its statement", opener, closer));
    }
    in_.append(made, in_.take());
    return made;
  }

  TokenStream& in_;
};

}  // namespace

void parse_operands(TokenStream& stream, NodeId group) {
  OperandParser(stream).items(group, true);
  if (!stream.is_statement_over()) {
    stream.fail(fmt::format("this '{}' has no matching opening bracket", stream.text()));
  }
}

}  // namespace warpsmith::amdgcn
