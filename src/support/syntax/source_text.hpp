// What the parsers and the emitters of both vendors share.
#pragma once

#include <string>

#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith {

/// For tokens, half of which are one byte: too short to be worth a call of `memmove`.
inline void append_short(std::string& out, std::string_view text) {
  if (text.size() == 1) {
    out.push_back(text[0]);
  } else if (!text.empty()) {
    out += text;
  }
}

/// The tokens under `root`, each with its trivia.
std::string emit_tokens(const SyntaxTree& tree, NodeId root);

}  // namespace warpsmith
