// Helpers that the parsers and emitters of both vendors share.
#pragma once

#include <string>

#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith {

/// Appends a token's text. Half of all tokens are one byte, which is not worth a call to `memmove`.
inline void append_short(std::string& out, std::string_view text) {
  if (text.size() == 1) {
    out.push_back(text[0]);
  } else if (!text.empty()) {
    out += text;
  }
}

/// Concatenates the tokens under `root`, each with its trivia.
std::string emit_tokens(const SyntaxTree& tree, NodeId root);

}  // namespace warpsmith
