// The directives that enclose other statements.
#pragma once

#include <cstdint>
#include <string_view>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

enum class Block : std::uint8_t { none, macro, repeat, condition, descriptor, metadata };

struct BlockWord {
  enum class Role : std::uint8_t { none, opens, divides, closes };

  Block block = Block::none;
  Role role = Role::none;
  std::string_view closer = {};
};

/// Says how a statement's first word affects the nesting of blocks. Case is ignored.
BlockWord block_word(std::string_view word);

/// Returns a token's text, without the quotes if it is a string.
inline std::string_view unquoted(Node token) {
  const std::string_view text = token.text();
  return token.kind() == Kind::string ? text.substr(1, text.size() - 2) : text;
}

/// Returns which kind of block a `block` node is.
inline Block block_of(Node block) {
  return block_word(block.first_token().text()).block;
}

/// Calls `visit` for each token under `node`, in order.
template <class Visit>
void for_each_token(Node node, const Visit& visit) {
  if (node.is_token()) {
    visit(node);
  }
  for (const Node child : node.children()) {
    for_each_token(child, visit);
  }
}

}  // namespace warpsmith::amdgcn
