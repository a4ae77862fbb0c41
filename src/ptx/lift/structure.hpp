// Finds the ifs and loops in a block's labels and branches.
#pragma once

#include <map>
#include <vector>

#include "ptx/ir/symbol_table.hpp"

namespace warpsmith::ptx {

/// A statement, or an if or a loop for which the builder emits exactly the branches that it
/// replaces.
struct Step {
  enum class Form : std::uint8_t { statement, if_then, if_else, while_loop, do_while, break_if };

  Form form;
  Node node;  ///< The statement, or the construct's conditional branch.
  std::vector<Step> body = {};
  std::vector<Step> otherwise = {};
};

/// Whether the statement is only for debuggers and profilers, and so is not lifted.
bool is_debug_information(Node statement);

/// How often each label is used. Turning a branch into an if or a loop removes its use. An unused
/// label counts as used once if it is the only label between two instructions.
using LabelUses = std::map<const Symbol*, int>;

LabelUses count_label_uses(Node body, const SymbolTable& symbols);

/// Turns a block's branches into ifs and loops. Leaves out declarations, debug information and
/// unused labels.
std::vector<Step> raise_control_flow(Node block, const SymbolTable& symbols, LabelUses& uses);

}  // namespace warpsmith::ptx
