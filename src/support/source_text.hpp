// What the parsers and the emitters of both vendors share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "warpsmith/support/syntax_tree.hpp"

namespace warpsmith {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;

void require_parsable_size(std::uintmax_t bytes, const std::string& name);

/// The tokens under `root`, each with its trivia.
std::string emit_tokens(const SyntaxTree& tree, NodeId root);

}  // namespace warpsmith
