#include "warpsmith/ptx/editor.hpp"

#include <cctype>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "ptx/ir/lexer.hpp"
#include "ptx/ir/name_index.hpp"
#include "ptx/ir/parser.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

constexpr std::size_t npos = std::string_view::npos;

[[noreturn]] void refuse_edit(Node node, std::string message) {
  throw Error(node.diagnose(FindingKind::edit, std::move(message)));
}

// Finds the first line break outside a comment. The text before it belongs to the previous line.
std::size_t first_line_end(std::string_view trivia) {
  std::size_t at = trivia.find_first_of("/\r\n");
  while (at != npos && trivia[at] == '/') {
    at = trivia[at + 1] == '/' ? end_of_line_comment(trivia, at)
                               : trivia.find_first_of("/\r\n", trivia.find("*/", at + 2) + 2);
  }
  return at;
}

// Returns the node's indentation, or nothing if it does not begin its line.
std::optional<std::string_view> indentation_of(Node node) {
  const std::string_view trivia = node.first_token().trivia();
  const std::size_t last = trivia.find_last_not_of(" \t");
  return last != npos && trivia[last] == '\n' ? std::optional(trivia.substr(last + 1))
                                              : std::nullopt;
}

bool closes_list(Node node) {
  return node.is_token() && !node.next();
}

Scope scope_within(Node parent, Node grandparent) {
  if (parent.kind() == Kind::module) {
    return Scope::module;
  }
  return grandparent.kind() == Kind::section ? Scope::section : Scope::function;
}

// Formats the statements in the canonical layout, starting each line with `newline` and the
// indentation.
std::string laid_out(const Module& fragment, std::string_view newline,
                     std::string_view indentation) {
  std::string text;
  const std::string canonical = format(fragment);
  for (const std::string_view line : split(canonical, '\n')) {
    if (!line.empty()) {
      const bool is_label = line.ends_with(':') && line.find_first_of(" \t/") == npos;
      text.append(newline).append(is_label ? "" : indentation).append(line);
    }
  }
  return text;
}

bool holds_operands(Node parent) {
  const Kind kind = parent.kind();
  return kind == Kind::instruction || kind == Kind::vector || kind == Kind::list ||
         kind == Kind::address;
}

bool is_name_part(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

}  // namespace

Editor::Editor(Module& module)
    : module_(&module),
      links_(module.tree().size()),
      newline_(module.tree().source().find("\r\n") != npos ? "\r\n" : "\n") {
  index(module.root());
}

Editor::Link& Editor::link(NodeId id) {
  links_.resize(module_->tree().size());
  return links_[static_cast<std::size_t>(id)];
}

void Editor::index(Node group) {
  NodeId previous = NodeId::none;
  for (const Node child : group.children()) {
    link(child.id()) = {group.id(), std::exchange(previous, child.id())};
    index(child);
  }
}

Node Editor::parent(Node node) const {
  const auto index = static_cast<std::size_t>(node.id());
  return module_->node(node.is_of(module_->tree()) && index < links_.size() ? links_[index].parent
                                                                            : NodeId::none);
}

Node Editor::previous(Node node) const {
  return module_->node(links_[static_cast<std::size_t>(node.id())].previous);
}

void Editor::require_attached(Node node) const {
  Node top = parent(node);
  while (parent(top)) {
    top = parent(top);
  }
  if (top.id() != module_->root().id()) {
    refuse_edit(node,
                "this node is not in the module that is being edited: it belongs to another "
                "module, or was erased or replaced");
  }
}

void Editor::require_statement(Node node, bool may_be_end) const {
  require_attached(node);
  const Kind holder = parent(node).kind();
  if ((holder != Kind::block && holder != Kind::module) ||
      (node.is_token() && !(may_be_end && closes_list(node)))) {
    refuse_edit(node, "this node is not a statement");
  }
}

NodeId Editor::copy(Node foreign) {
  SyntaxTree& tree = module_->tree_;
  const auto kind = static_cast<std::uint8_t>(foreign.kind());
  if (foreign.is_token()) {
    return tree.add_token(kind, foreign.text(), foreign.trivia());
  }
  const NodeId group = tree.add_group(kind);
  for (const Node child : foreign.children()) {
    tree.append(group, copy(child));
  }
  return group;
}

void Editor::attach(Node before, NodeId added) {
  const Link place = link(before.id());
  module_->tree_.insert_after(place.parent, place.previous, added);
  link(added) = place;
  link(before.id()).previous = added;
  index(module_->node(added));
}

void Editor::detach(Node node) {
  const Link place = std::exchange(link(node.id()), {});
  if (node.next()) {
    link(node.next().id()).previous = place.previous;
  }
  module_->tree_.remove_after(place.parent, place.previous);
}

// Uses the nearest statement that is not a label, because labels are outdented.
std::string_view Editor::indentation_at(Node statement) const {
  if (parent(statement).kind() == Kind::module) {
    return "";
  }
  for (const Node node : {statement, previous(statement), statement.next()}) {
    const std::optional<std::string_view> blanks = indentation_of(node);
    if (blanks && !node.is_token() && node.kind() != Kind::label) {
      return *blanks;
    }
  }
  return "\t";
}

void Editor::insert_before(Node statement, std::string_view text) {
  require_statement(statement, true);
  const Scope scope = scope_within(parent(statement), parent(parent(statement)));
  const std::string_view indentation = indentation_at(statement);
  const std::string lines =
      laid_out(parse_statements(std::string(text), "<edit>", scope), newline_, indentation);
  const Module fragment = parse_statements(lines, "<edit>", scope);

  // A comment that ends the previous line stays there, and `statement` moves to a line of its own.
  const Node token = statement.first_token();
  const bool starts_file = !previous(statement);
  const std::size_t split_at =
      starts_file ? token.trivia().size()
                  : std::min(first_line_end(token.trivia()), token.trivia().size());
  std::string above(token.trivia().substr(0, split_at));
  std::string below(token.trivia().substr(split_at));
  if (below.empty() && !lines.empty()) {
    below = std::string(newline_).append(statement.is_token() ? "" : indentation);
  }
  for (const Node added : fragment.root().children()) {
    std::string_view trivia = added.first_token().trivia();
    if (starts_file && added.id() == fragment.root().first().id()) {
      remove_prefix(trivia, newline_);
    }
    const std::string before = std::exchange(above, "").append(trivia);
    if (added.kind() == Kind::end) {
      module_->tree_.set_trivia(token.id(), before + below);
    } else {
      const NodeId copied = copy(added);
      module_->tree_.set_trivia(module_->node(copied).first_token().id(), before);
      attach(statement, copied);
    }
  }
}

void Editor::insert_after(Node statement, std::string_view text) {
  require_statement(statement, false);
  insert_before(statement.next(), text);
}

void Editor::append_parameter(Node function, std::string_view declaration) {
  require_attached(function);
  if (function.kind() != Kind::function) {
    refuse_edit(function, "this node is not a function");
  }
  const Module fragment =
      parse(fmt::format(".func f({}\t{}{});", newline_, trim(declaration), newline_), "<edit>");
  const Node given = fragment.root().first().child(Kind::parameters);
  if (items(given).size() != 1 || fragment.root().first().next().kind() != Kind::end) {
    refuse_edit(function, fmt::format("'{}' is not one parameter", declaration));
  }
  const Node list = function.child(Kind::name).next();
  if (list.kind() != Kind::parameters) {
    attach(list, copy(given));
    return;
  }
  if (!items(list).empty()) {
    attach(list.last(),
           module_->tree_.add_token(static_cast<std::uint8_t>(Kind::punctuation), ","));
  }
  attach(list.last(), copy(items(given)[0]));
}

void Editor::erase(Node statement) {
  require_statement(statement, false);
  const Node next = statement.next().first_token();
  std::string_view own = statement.first_token().trivia();
  std::string_view following = next.trivia();
  const std::optional<std::string_view> blanks = indentation_of(statement);
  const std::size_t line_end = first_line_end(following);
  if (blanks && line_end != npos) {
    own.remove_suffix(blanks->size() + 1);
    remove_suffix(own, "\r");
    following.remove_prefix(line_end);
  } else if (line_end == npos) {
    following.remove_prefix(std::min(following.find_first_not_of(" \t"), following.size()));
  }
  module_->tree_.set_trivia(next.id(), std::string(own).append(following));
  detach(statement);
}

// `mov.u32%r0` needs a space once its register is renamed to `r0`.
void Editor::keep_apart(Node node) {
  const Node token = node.first_token();
  while (node && !previous(node)) {
    node = parent(node);
  }
  Node before = previous(node);
  while (before && !before.is_token()) {
    before = before.last();
  }
  if (before && token.trivia().empty() && is_name_part(before.text().back()) &&
      is_name_part(token.text().front())) {
    module_->tree_.set_trivia(token.id(), " ");
  }
}

void Editor::respell(Node token, std::string_view text) {
  module_->tree_.set_text(token.id(), static_cast<std::uint8_t>(token_kind(text)), text);
  keep_apart(token);
  if (names_) {
    names_->add(*this, token);
  }
}

void Editor::replace(Node node, std::string_view text) {
  require_attached(node);
  const Node holder = parent(node);
  if (!node.is_token() && (holder.kind() == Kind::block || holder.kind() == Kind::module)) {
    insert_after(node, text);
    erase(node);
    return;
  }
  const bool is_opcode =
      holder.kind() == Kind::instruction && node.id() == holder.child(Kind::name).id();
  const bool is_syntax =
      node.kind() == Kind::punctuation || node.kind() == Kind::word || node.kind() == Kind::guard;
  if (holds_operands(holder) && !is_opcode && !is_syntax) {
    const Module operand = parse_operand(std::string(text), "<edit>");
    const NodeId copied = copy(operand.root().first());
    module_->tree_.set_trivia(module_->node(copied).first_token().id(),
                              node.first_token().trivia());
    attach(node, copied);
    detach(node);
    keep_apart(module_->node(copied));
  } else if (!node.is_token() || node.kind() == Kind::punctuation || node.kind() == Kind::end) {
    refuse_edit(node,
                "only a statement, an operand, a name, a modifier or a literal can be replaced");
  } else if (token_kind(text) != node.kind()) {
    refuse_edit(node, fmt::format("'{}' is not one token of the kind that it replaces", text));
  } else {
    respell(node, text);
  }
}

}  // namespace warpsmith::ptx
