#include "ptx/builder/ir_writer.hpp"

#include <bit>
#include <utility>

#include <fmt/core.h>

namespace warpsmith::ptx {

Module IrWriter::empty_module(std::string name) {
  SyntaxTree tree(std::move(name));
  tree.reserve(16384);  // Enough for a large kernel, so reallocation is rare.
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

void IrWriter::append_list(NodeId group, std::span<const NodeId> items) {
  for (const NodeId& item : items) {
    if (&item != items.data()) {
      append(group, symbol(","));
    }
    append(group, item);
  }
}

NodeId IrWriter::bracketed(Kind kind, std::string_view brackets, std::span<const NodeId> items) {
  const NodeId node = group(kind, {symbol(brackets.substr(0, 1))});
  append_list(node, items);
  append(node, symbol(brackets.substr(1)));
  return node;
}

NodeId IrWriter::displaced(std::string_view name, std::int64_t offset) {
  const NodeId base = this->name(name);
  return offset == 0 ? base : group(Kind::infix, {base, symbol("+"), integer(offset)});
}

NodeId IrWriter::single(float value) {
  return token(Kind::real, fmt::format("0f{:08X}", std::bit_cast<std::uint32_t>(value)));
}

NodeId IrWriter::real(double value, Type type) {
  if (size_of(type) != 8) {
    return single(static_cast<float>(value));
  }
  return token(Kind::real, fmt::format("0d{:016X}", std::bit_cast<std::uint64_t>(value)));
}

NodeId IrWriter::pragma(std::string_view text) {
  return group(Kind::directive,
               {word(".pragma"), token(Kind::string, fmt::format("\"{}\"", text)), symbol(";")});
}

}  // namespace warpsmith::ptx
