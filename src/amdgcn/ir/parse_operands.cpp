// A macro or a directive may take any tokens, so only brackets have to match. What makes no operand
// stays as stray punctuation, for `check` to judge.
#include <fmt/core.h>

#include "amdgcn/ir/operators.hpp"
#include "amdgcn/ir/token_stream.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr std::string_view openers = "([{";
constexpr std::string_view closers = ")]}";

class OperandParser {
 public:
  explicit OperandParser(TokenStream& stream) : in_(stream) {}

  // Within `[]`, a colon parts the ends of a range.
  void items(NodeId group, bool has_modifiers) {
    while (!in_.is_statement_over() && !is_at_one_of(closers)) {
      in_.append(group, starts_term() ? expression(has_modifiers) : in_.take());
    }
  }

 private:
  bool is_at_one_of(std::string_view characters) const {
    return !in_.is_statement_over() && in_.kind() == Kind::punctuation && in_.text().size() == 1 &&
           contains(characters, in_.text()[0]);
  }

  bool starts_term() const {
    return !in_.is_statement_over() &&
           (in_.kind() != Kind::punctuation || is_at_one_of("([{|-+~!"));
  }

  bool is_at_infix() const {
    return !in_.is_statement_over() && in_.kind() == Kind::punctuation && in_.text() != "," &&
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
    if (is_at_one_of(openers)) {
      return list();
    }
    const bool is_prefix = in_.kind() == Kind::punctuation;
    const bool is_bar = in_.is_at("|");
    const NodeId first = in_.take();
    if (!is_prefix || !starts_term()) {
      return first;
    }
    const NodeId made = in_.group(is_bar ? Kind::absolute : Kind::unary, {first, term(false)});
    if (is_bar && in_.is_at("|")) {
      in_.append(made, in_.take());
    }
    return made;
  }

  NodeId named(bool has_modifiers) {
    const NodeId name = in_.take();
    if (is_at_one_of("([")) {
      const Kind kind = in_.is_at("(") ? Kind::call : Kind::subscript;
      return in_.group(kind, {name, list()});
    }
    if (!has_modifiers || !in_.is_at(":")) {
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
    const std::string_view closer = closers.substr(openers.find(opener), 1);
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
    stream.fail(fmt::format("this '{}' closes nothing", stream.text()));
  }
}

}  // namespace warpsmith::amdgcn
