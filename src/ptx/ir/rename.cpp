// Renames a symbol throughout its scope.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "ptx/ir/lexer.hpp"
#include "ptx/ir/name_index.hpp"
#include "ptx/ir/symbol_table.hpp"
#include "warpsmith/ptx/editor.hpp"

namespace warpsmith::ptx {
namespace {

[[noreturn]] void refuse_rename(Node node, std::string message) {
  throw Error(node.diagnose(FindingKind::edit, std::move(message)));
}

using Area = NameIndex::Area;

// Chooses the statements of the module that a renaming must look at, so that its cost does not grow
// with the others. Debug sections can be large, so they are searched token by token instead.
class Surroundings {
 public:
  Surroundings(const Editor& editor, NameIndex& index) : editor_(editor), index_(index) {}

  std::vector<Node> statements_for(Node name, std::string_view new_name) {
    const Node own = outermost_statement(editor_, name);
    const SymbolTable alone(editor_.module(), {&own, 1});
    const Symbol* symbol = alone.find(name);
    const bool is_local = symbol != nullptr && symbol->function != NodeId::none;
    const bool is_range = symbol != nullptr && symbol->is_range();
    // Statements that may declare either name come first, as they do in a valid module.
    if (is_local) {
      add_mentions(Area::module, new_name, is_range);
    } else {
      for (const Area area : {Area::module, Area::function}) {
        add_mentions(area, name.text(), is_range);
        add_mentions(area, new_name, is_range);
      }
    }
    add(own);
    return std::move(statements_);
  }

 private:
  void add_mentions(Area area, std::string_view name, bool is_range) {
    const std::string_view stem = NumberedName(name).stem;
    std::vector<Node> tokens = index_.tokens(editor_, area, name);
    if (stem != name) {  // A range may declare it.
      std::ranges::copy(index_.tokens(editor_, area, stem), std::back_inserter(tokens));
    }
    if (is_range) {
      std::ranges::copy(index_.numbered_tokens(editor_, area, name), std::back_inserter(tokens));
    }
    const auto is_declared = [&](Node token) {
      const Node holder = editor_.parent(token);
      return holder.kind() == Kind::function ||
             (holder.kind() == Kind::declarator && holder.first().id() == token.id());
    };
    std::ranges::stable_partition(tokens, is_declared);
    for (const Node token : tokens) {
      add(outermost_statement(editor_, token));
    }
  }

  void add(Node statement) {
    if (added_.insert(statement.id()).second) {
      statements_.push_back(statement);
    }
  }

  const Editor& editor_;
  NameIndex& index_;
  std::set<NodeId> added_;
  std::vector<Node> statements_;
};

class Renaming {
 public:
  Renaming(const Editor& editor, NameIndex& index, Node name, std::string_view new_name)
      : editor_(editor),
        index_(index),
        statements_(Surroundings(editor, index).statements_for(name, new_name)),
        table_(editor.module(), statements_),
        symbol_(table_.find(name)),
        name_(name),
        new_name_(new_name) {
    if (symbol_ == nullptr) {
      refuse_rename(name, "this is not the name of anything that the module declares");
    }
    renames_range_ = symbol_->is_range() && symbol_->name.id() == name.id();
    const bool ends_in_digit = NumberedName(new_name).stem != new_name;
    if (token_kind(new_name) != Kind::name || new_name == "_" || new_name == "WARP_SZ" ||
        (renames_range_ && ends_in_digit)) {
      refuse_rename(name, fmt::format("'{}' cannot be the name of {}", new_name,
                                      renames_range_ ? "a range" : "anything"));
    }
    require_free();
  }

  // Each token that changes, with its new text.
  std::vector<std::pair<Node, std::string>> changes() const {
    std::vector<std::pair<Node, std::string>> found;
    const auto change = [&](Node node) {
      const std::string_view number = renames_range_ ? node.text().substr(name_.text().size()) : "";
      found.emplace_back(node, std::string(new_name_).append(number));
    };
    for (const Node statement : statements_) {
      walk(statement, [&](Node node) {
        if (statement.kind() != Kind::section && is_use(node)) {
          change(node);
        }
      });
    }
    // Debug sections also name the labels and variables inside functions, unless the module has a
    // symbol of that name.
    if (symbol_->function == NodeId::none ||
        index_.tokens(editor_, Area::module, name_.text()).empty()) {
      std::ranges::for_each(index_.tokens(editor_, Area::section, name_.text()), change);
    }
    return found;
  }

  // A single register that is renamed out of a range needs its own declaration.
  std::optional<std::string> new_declaration() const {
    if (!symbol_->is_range() || renames_range_) {
      return std::nullopt;
    }
    std::string text;
    for (Node part = declaration().first(); part.is_token(); part = part.next()) {
      text.append(part.text()).append(" ");
    }
    return fmt::format("{}{};", text, new_name_);
  }

  Node declaration() const { return symbol_->declaration; }

 private:
  bool is_use(Node node) const {
    const Symbol* found = table_.find(node);
    if (found == nullptr || &found->first_declaration() != &symbol_->first_declaration()) {
      return false;
    }
    return !symbol_->is_range() || renames_range_ ||
           (node.id() != symbol_->name.id() &&
            NumberedName(node.text()).number == NumberedName(name_.text()).number);
  }

  bool is_wanted(std::string_view name) const {
    return renames_range_ ? NumberedName(name).stem == new_name_ : name == new_name_;
  }

  // The new name must not shadow another name or be shadowed by one, including special registers.
  void require_free() const {
    const auto refuse = [&] {
      refuse_rename(name_, fmt::format("the name '{}' is already in use", new_name_));
    };
    for (const Symbol& other : table_.symbols()) {
      const bool can_meet = other.function == symbol_->function || other.function == NodeId::none ||
                            symbol_->function == NodeId::none;
      if (can_meet && (other.declares(new_name_) || is_wanted(other.name.text()))) {
        refuse();
      }
    }
    for (const Node statement : statements_) {
      walk(statement, [&](Node node) {
        if (node.text().starts_with('%') && table_.find(node) == nullptr &&
            is_wanted(node.text())) {
          refuse();
        }
      });
    }
  }

  const Editor& editor_;
  NameIndex& index_;
  std::vector<Node> statements_;
  SymbolTable table_;
  const Symbol* symbol_;
  Node name_;
  std::string_view new_name_;
  bool renames_range_ = false;
};

}  // namespace

void Editor::rename(Node name, std::string_view new_name) {
  require_attached(name);
  if (!names_) {
    names_ = std::make_shared<NameIndex>();
  }
  names_->catch_up(*this);
  const Renaming renaming(*this, *names_, name, new_name);
  const std::vector<std::pair<Node, std::string>> changes = renaming.changes();
  if (const std::optional<std::string> declaration = renaming.new_declaration()) {
    insert_after(renaming.declaration(), *declaration);
  }
  for (const auto& [token, text] : changes) {
    respell(token, text);
  }
}

}  // namespace warpsmith::ptx
