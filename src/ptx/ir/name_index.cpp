#include "ptx/ir/name_index.hpp"

#include <algorithm>

#include "ptx/ir/symbol_table.hpp"

namespace warpsmith::ptx {

Node outermost_statement(const Editor& editor, Node node) {
  const NodeId root = editor.module().root().id();
  while (node && editor.parent(node).id() != root) {
    node = editor.parent(node);
  }
  return node;
}

void NameIndex::catch_up(const Editor& editor) {
  for (; nodes_seen_ < editor.module().tree().size(); ++nodes_seen_) {
    add(editor, editor.module().node(static_cast<NodeId>(nodes_seen_)));
  }
}

void NameIndex::add(const Editor& editor, Node token) {
  if (token.kind() != Kind::name) {
    return;
  }
  const Node statement = outermost_statement(editor, token);
  Area area = statement.kind() == Kind::section ? Area::section : Area::module;
  if (statement.kind() == Kind::function && editor.parent(token).id() != statement.id()) {
    area = Area::function;
  }
  tokens_[{area, std::string(token.text())}].push_back(token.id());
}

std::vector<Node> NameIndex::tokens(const Editor& editor, Area area, std::string_view text) {
  const auto found = tokens_.find({area, std::string(text)});
  if (found == tokens_.end()) {
    return {};
  }
  std::vector<NodeId>& ids = found->second;
  std::erase_if(ids, [&](NodeId id) {
    const Node token = editor.module().node(id);
    return token.text() != text || !outermost_statement(editor, token);
  });
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  std::vector<Node> nodes;
  nodes.reserve(ids.size());
  for (const NodeId id : ids) {
    nodes.push_back(editor.module().node(id));
  }
  return nodes;
}

std::vector<Node> NameIndex::numbered_tokens(const Editor& editor, Area area,
                                             std::string_view stem) {
  std::vector<Node> nodes;
  const std::string start(stem);
  const auto end = tokens_.lower_bound({area, start + static_cast<char>('9' + 1)});
  for (auto entry = tokens_.lower_bound({area, start + '0'}); entry != end; ++entry) {
    if (NumberedName(entry->first.second).stem == stem) {
      std::ranges::copy(tokens(editor, area, entry->first.second), std::back_inserter(nodes));
    }
  }
  return nodes;
}

}  // namespace warpsmith::ptx
