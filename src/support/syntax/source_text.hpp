// What the parsers and the emitters of both vendors share.
#pragma once

#include <string>

#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith {

/// The tokens under `root`, each with its trivia.
std::string emit_tokens(const SyntaxTree& tree, NodeId root);

}  // namespace warpsmith
