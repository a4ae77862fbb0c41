#include "ptx/builder/ir_writer.hpp"

#include <utility>

namespace warpsmith::ptx {

Module IrWriter::empty_module(std::string name) {
  SyntaxTree tree(std::move(name));
  tree.reserve(16384);  // Room for a large kernel, so that the array seldom moves.
  const NodeId root = tree.add_group(static_cast<std::uint8_t>(Kind::module));
  tree.append(root, tree.add_token(static_cast<std::uint8_t>(Kind::end), ""));
  tree.mark_built(root);
  return {std::move(tree), root};
}

NodeId IrWriter::integer(std::int64_t value) {
  const std::string digits = std::to_string(value);
  if (value >= 0) {
    return token(Kind::integer, digits);
  }
  return group(Kind::unary, {symbol("-"), token(Kind::integer, digits.substr(1))});
}

NodeId IrWriter::group(Kind kind, std::initializer_list<NodeId> children) {
  const NodeId node = tree_->add_group(static_cast<std::uint8_t>(kind));
  for (const NodeId child : children) {
    if (child != NodeId::none) {
      append(node, child);
    }
  }
  return node;
}

NodeId IrWriter::array_declarator(std::string_view name, std::uint32_t count) {
  return group(Kind::declarator, {this->name(name), symbol("["),
                                  count == 0 ? NodeId::none : integer(count), symbol("]")});
}

}  // namespace warpsmith::ptx
