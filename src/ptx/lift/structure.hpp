// Finds the ifs and loops in a block's labels and branches.
#pragma once

#include <map>
#include <vector>

#include "ptx/ir/symbol_table.hpp"

namespace warpsmith::ptx {

/// A statement, or a construct for which the builder emits the very branches that it replaces.
struct Step {
  enum class Form : std::uint8_t { statement, if_then, if_else, while_loop, do_while, break_if };

  Form form;
  Node node;  ///< The statement, or the construct's conditional branch.
  std::vector<Step> body = {};
  std::vector<Step> otherwise = {};
};

/// How often each label is named. Raising a branch takes its use away. A label that nothing names
/// counts once if it alone parts two instructions.
using LabelUses = std::map<const Symbol*, int>;

LabelUses count_label_uses(Node body, const SymbolTable& symbols);

/// Leaves out declarations, `.loc` lines and labels with no use.
std::vector<Step> raise_control_flow(Node block, const SymbolTable& symbols, LabelUses& uses);

}  // namespace warpsmith::ptx
