#include "amdgcn/ir/conditions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/macro.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

bool are_equal_texts(Node directive) {
  const std::vector<Node> tokens = tokens_after_name(directive);
  const auto comma = std::ranges::find(tokens, ",", &Node::text);
  if (comma == tokens.end()) {
    fail_at(directive, "it compares two texts, with a comma between them");
  }
  return joined_text({tokens.begin(), comma}) == joined_text({comma + 1, tokens.end()});
}

bool holds(Node directive, const Symbols& symbols) {
  const std::string name = lower_case(directive.first().text());
  if (name == ".else") {
    return true;
  }
  if (name == ".ifb" || name == ".ifnb") {
    return !directive.first().next() == (name == ".ifb");
  }
  if (name == ".ifc" || name == ".ifnc" || name == ".ifeqs" || name == ".ifnes") {
    return are_equal_texts(directive) != name.starts_with(".ifn");
  }
  if (name.ends_with("def")) {
    return symbols.is_defined(only_argument(directive).text()) == (name == ".ifdef");
  }
  const std::int64_t value = symbols.require(only_argument(directive));
  if (value == 0) {
    return name == ".ifeq" || name == ".ifge" || name == ".ifle";
  }
  return name != ".ifeq" && !name.starts_with(value > 0 ? ".ifl" : ".ifg");
}

}  // namespace

Node only_argument(Node directive) {
  const std::vector<Node> arguments = arguments_of(directive);
  if (arguments.size() != 1) {
    fail_at(directive, fmt::format("{} takes one expression", directive.first().text()));
  }
  return arguments[0];
}

Node chosen_body(Node block, const Symbols& symbols) {
  Node directive = block.first();
  while (directive.next() && !holds(directive, symbols)) {
    directive = directive.next().next();
  }
  return directive.next();
}

}  // namespace warpsmith::amdgcn
