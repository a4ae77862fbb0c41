// Finds the name tokens that have a given text, without a walk of the module.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/editor.hpp"

namespace warpsmith::ptx {

/// The statement of the module that contains the node, or the null node if it was erased.
Node outermost_statement(const Editor& editor, Node node);

class NameIndex {
 public:
  /// Where a token is. A function's own name counts as `module`.
  enum class Area : std::uint8_t { module, function, section };

  /// Takes in the nodes that were added to the module since the last call.
  void catch_up(const Editor& editor);
  /// Call this after a token gets a new text.
  void add(const Editor& editor, Node token);

  std::vector<Node> tokens(const Editor& editor, Area area, std::string_view text);
  /// The tokens that consist of `stem` and a number.
  std::vector<Node> numbered_tokens(const Editor& editor, Area area, std::string_view stem);

 private:
  // An entry stays until a search finds that its token was renamed or erased.
  std::map<std::pair<Area, std::string>, std::vector<NodeId>> tokens_;
  std::size_t nodes_seen_ = 0;
};

}  // namespace warpsmith::ptx
