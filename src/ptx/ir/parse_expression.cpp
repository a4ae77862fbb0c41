// Operands and constant expressions.
#include "ptx/ir/constant.hpp"
#include "ptx/ir/token_stream.hpp"
#include "ptx/ir/words.hpp"

namespace warpsmith::ptx {
namespace {

NodeId parse_unary(TokenStream& in);

NodeId parse_bracketed(TokenStream& in, Kind kind, char close) {
  in.enter();
  const NodeId group = in.group(kind);
  in.take_into(group);
  const bool may_be_empty = kind != Kind::address;
  if (in.symbol() != close || !may_be_empty) {
    do {
      in.append(group, parse_expression(in));
    } while (in.accept(group, ','));
  }
  in.expect(group, close);
  in.leave();
  return group;
}

NodeId parse_prefixed(TokenStream& in, Kind kind) {
  in.enter();
  const NodeId group = in.group(kind);
  in.take_into(group);
  if (kind == Kind::cast) {
    in.take_into(group);
    in.expect(group, ')');
  }
  in.append(group, parse_unary(in));
  in.leave();
  return group;
}

NodeId wrap(TokenStream& in, Kind kind, NodeId first) {
  const NodeId group = in.group(kind);
  in.append(group, first);
  return group;
}

// A suffix must directly follow its name, unless it is a vector component. Otherwise `.b64 start`
// would absorb a `.b64` on the next line.
bool is_suffix(const TokenStream& in) {
  return in.kind() == Kind::word && (in.trivia().empty() || component_index(in.text()));
}

NodeId parse_members(TokenStream& in, NodeId node) {
  if (!is_suffix(in)) {
    return node;
  }
  node = wrap(in, Kind::member, node);
  while (is_suffix(in)) {
    in.take_into(node);
  }
  return node;
}

NodeId parse_suffixes(TokenStream& in, NodeId node) {
  if (in.symbol() == '[') {
    node = wrap(in, Kind::subscript, node);
    while (in.symbol() == '[') {
      in.append(node, parse_bracketed(in, Kind::address, ']'));
    }
  }
  return parse_members(in, node);
}

NodeId parse_atom(TokenStream& in) {
  const bool is_name = in.kind() == Kind::name;
  const NodeId token = in.take();
  if (in.symbol() == ',' || in.symbol() == ';') {
    return token;
  }
  if (in.symbol() == '(') {
    const NodeId application = wrap(in, Kind::application, token);
    in.append(application, parse_bracketed(in, Kind::list, ')'));
    return application;
  }
  return is_name ? parse_suffixes(in, token) : token;
}

NodeId parse_unary(TokenStream& in) {
  switch (in.symbol()) {
    case '[':
      return parse_members(in, parse_bracketed(in, Kind::address, ']'));
    case '{':
      return parse_bracketed(in, Kind::vector, '}');
    case '(':
      return in.peek().kind == Kind::word ? parse_prefixed(in, Kind::cast)
                                          : parse_bracketed(in, Kind::list, ')');
    case '-':
    case '+':
    case '!':
    case '~':
      return parse_prefixed(in, Kind::unary);
    default:
      break;
  }
  if (in.kind() != Kind::name && in.kind() != Kind::integer && in.kind() != Kind::real) {
    in.fail_expecting("an operand");
  }
  return parse_atom(in);
}

// `=` joins a field to its value, as in a sampler's `{ filter_mode = nearest }`.
bool is_infix_operator(const TokenStream& in) {
  if (in.kind() != Kind::punctuation || in.symbol() == ']' || in.symbol() == '}') {
    return false;
  }
  return in.symbol() == '=' || precedence(in.text()) > 0;
}

NodeId parse_conditional(TokenStream& in, NodeId condition) {
  in.enter();
  const NodeId group = wrap(in, Kind::conditional, condition);
  in.take_into(group);
  in.append(group, parse_expression(in));
  in.expect(group, ':');
  in.append(group, parse_expression(in));
  in.leave();
  return group;
}

}  // namespace

NodeId parse_expression(TokenStream& in) {
  NodeId node = parse_unary(in);
  if (in.symbol() == ',' || in.symbol() == ';') {
    return node;
  }
  if (is_infix_operator(in)) {
    node = wrap(in, Kind::infix, node);
    while (is_infix_operator(in)) {
      in.take_into(node);
      in.append(node, parse_unary(in));
    }
  }
  return in.symbol() == '?' ? parse_conditional(in, node) : node;
}

}  // namespace warpsmith::ptx
