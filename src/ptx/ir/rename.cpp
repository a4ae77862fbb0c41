// Renames a symbol throughout its scope.
#include <fmt/core.h>

#include "ptx/ir/lexer.hpp"
#include "ptx/ir/symbol_table.hpp"
#include "warpsmith/ptx/editor.hpp"

namespace warpsmith::ptx {
namespace {

[[noreturn]] void refuse_rename(Node node, std::string message) {
  throw Error(node.diagnose(FindingKind::edit, std::move(message)));
}

class Renaming {
 public:
  Renaming(const Module& module, Node name, std::string_view new_name)
      : module_(module),
        table_(module),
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
    for (const Node statement : module_.root().children()) {
      walk(statement, [&](Node node) {
        if (node.kind() == Kind::name && is_use(node, statement)) {
          const std::string_view number =
              renames_range_ ? node.text().substr(name_.text().size()) : "";
          found.emplace_back(node, std::string(new_name_).append(number));
        }
      });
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
  bool is_use(Node node, Node statement) const {
    const Symbol* found = table_.find(node);
    if (found == nullptr) {  // Debug sections name the labels and variables inside functions.
      return statement.kind() == Kind::section && node.text() == name_.text();
    }
    if (&found->first_declaration() != &symbol_->first_declaration()) {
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
    walk(module_.root(), [&](Node node) {
      if (node.text().starts_with('%') && table_.find(node) == nullptr && is_wanted(node.text())) {
        refuse();
      }
    });
  }

  const Module& module_;
  SymbolTable table_;
  const Symbol* symbol_;
  Node name_;
  std::string_view new_name_;
  bool renames_range_ = false;
};

}  // namespace

void Editor::rename(Node name, std::string_view new_name) {
  require_attached(name);
  const Renaming renaming(*module_, name, new_name);
  const std::vector<std::pair<Node, std::string>> changes = renaming.changes();
  if (const std::optional<std::string> declaration = renaming.new_declaration()) {
    insert_after(renaming.declaration(), *declaration);
  }
  for (const auto& [token, text] : changes) {
    respell(token, text);
  }
}

}  // namespace warpsmith::ptx
