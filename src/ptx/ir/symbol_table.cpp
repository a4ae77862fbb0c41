#include "ptx/ir/symbol_table.hpp"

#include <algorithm>
#include <unordered_map>

#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

// A label before a target list or a prototype names that directive, not a place in the code.
Symbol::Class class_of_label(Node label) {
  const std::string_view next = label.next().first().text();
  if (next == ".branchtargets") {
    return Symbol::Class::branch_targets;
  }
  if (next == ".calltargets") {
    return Symbol::Class::call_targets;
  }
  return next == ".callprototype" ? Symbol::Class::prototype : Symbol::Class::label;
}

}  // namespace

NumberedName::NumberedName(std::string_view name)
    : stem(name.substr(0, name.find_last_not_of("0123456789") + 1)),
      number(parse_number<std::uint64_t>(name.substr(stem.size()))) {}

const Symbol& Symbol::first_declaration() const {
  const Symbol* first = this;
  while (first->earlier != nullptr) {
    first = first->earlier;
  }
  return *first;
}

bool Symbol::declares(std::string_view wanted) const {
  if (!is_range()) {
    return name.text() == wanted;
  }
  const NumberedName split(wanted);
  return split.stem == name.text() && split.number && split.number < variable->range;
}

class SymbolTable::Binder {
 public:
  explicit Binder(SymbolTable& table) : table_(table) {}

  void scope(Node node) {
    scopes_.push_back({node.id()});
    statements(node);
    scopes_.pop_back();
  }

  void some_statements(Node module, std::span<const Node> statements) {
    scopes_.push_back({module.id()});
    std::ranges::for_each(statements, [&](Node node) { statement(node); });
  }

 private:
  using Index = std::unordered_map<std::string_view, std::uint32_t>;

  struct Scope {
    NodeId node;
    Index names = {};
    Index ranges = {};
    // The lowest-numbered of `names` for each stem, so that a new range can find a clash quickly.
    Index lowest_by_stem = {};
  };

  const Symbol* at(std::uint32_t number) const {
    return number == 0 ? nullptr : &table_.symbols_[number - 1];
  }

  static std::uint32_t look_up(const Index& index, std::string_view name) {
    const auto found = index.find(name);
    return found == index.end() ? 0 : found->second;
  }

  std::uint32_t find_in(const Scope& scope, std::string_view name) const {
    if (const std::uint32_t named = look_up(scope.names, name)) {
      return named;
    }
    const std::uint32_t range = look_up(scope.ranges, NumberedName(name).stem);
    return range != 0 && at(range)->declares(name) ? range : 0;
  }

  const Symbol* clash_of(const Symbol& symbol) const {
    const Scope& scope = scopes_.back();
    const std::string_view name = symbol.name.text();
    if (!symbol.is_range()) {
      return at(symbol.variable ? find_in(scope, name) : look_up(scope.names, name));
    }
    const Symbol* lowest = at(look_up(scope.lowest_by_stem, name));
    const bool is_covered = lowest != nullptr && symbol.declares(lowest->name.text());
    return is_covered ? lowest : at(look_up(scope.ranges, name));
  }

  void declare(Symbol::Class of, Node name, Node declaration, Role role = Role::plain,
               std::optional<VariableView> variable = {}) {
    Scope& scope = scopes_.back();
    Symbol symbol = {of, name, declaration, scope.node, function_, role, std::move(variable)};
    symbol.earlier = clash_of(symbol);
    const auto number = static_cast<std::uint32_t>(table_.symbols_.size() + 1);
    const NumberedName split(name.text());
    if (split.number && symbol.variable && !symbol.is_range()) {
      std::uint32_t& lowest = scope.lowest_by_stem[split.stem];
      const bool is_lower =
          lowest == 0 || split.number < NumberedName(at(lowest)->name.text()).number;
      lowest = is_lower ? number : lowest;
    }
    (symbol.is_range() ? scope.ranges : scope.names)[name.text()] = number;
    table_.symbols_.push_back(std::move(symbol));
    bind(name, number);
  }

  void bind(Node name, std::uint32_t number) {
    if (table_.by_node_.empty()) {
      table_.by_some_nodes_[name.id()] = number;
    } else {
      table_.by_node_[static_cast<std::size_t>(name.id())] = number;
    }
  }

  void use(Node node) {
    if (node.kind() != Kind::name) {
      for (const Node child : node.children()) {
        use(child);
      }
      return;
    }
    std::uint32_t number = 0;
    for (std::size_t depth = scopes_.size(); number == 0 && depth-- > 0;) {
      number = find_in(scopes_[depth], node.text());
    }
    bind(node, number);
  }

  void declaration(Node node, Role role) {
    for (const Node declarator : node.children()) {
      if (declarator.kind() != Kind::declarator) {
        continue;
      }
      use(declarator.child("=").next());
      try {
        declare(Symbol::Class::variable, declarator.first(), node, role,
                VariableView(node, declarator));
      } catch (const Error& error) {
        table_.errors_.push_back(error.diagnostic());
      }
    }
  }

  // The parameters share one scope with the outermost block.
  void function(Node node) {
    if (!node.child(".callprototype")) {
      declare(Symbol::Class::function, node.child(Kind::name), node);
    }
    const NodeId outer = std::exchange(function_, node.id());
    scopes_.push_back({node.id()});
    Role role = Role::result;
    for (const Node part : node.children()) {
      role = part.kind() == Kind::name ? Role::parameter : role;
      if (part.kind() == Kind::parameters) {
        std::ranges::for_each(items(part), [&](Node parameter) { declaration(parameter, role); });
      }
    }
    statements(node.child(Kind::block));
    scopes_.pop_back();
    function_ = outer;
  }

  void statement(Node node) {
    switch (node.kind()) {
      case Kind::instruction:
        for (const Node part : node.children()) {
          if (part.id() != node.child(Kind::name).id()) {
            use(part);
          }
        }
        break;
      case Kind::declaration:
        declaration(node, Role::plain);
        break;
      case Kind::function:
        function(node);
        break;
      case Kind::block:
        scope(node);
        break;
      case Kind::label:
        if (class_of_label(node) != Symbol::Class::label) {
          declare(class_of_label(node), node.first(), node.next());
        }
        break;
      case Kind::directive:
      case Kind::section:
        use(node);
        break;
      default:
        break;
    }
  }

  // A branch can go forward, so a label is visible throughout its block.
  void statements(Node parent) {
    for (const Node node : parent.children()) {
      if (node.kind() == Kind::label && class_of_label(node) == Symbol::Class::label) {
        declare(Symbol::Class::label, node.first(), node);
      }
    }
    for (const Node node : parent.children()) {
      statement(node);
    }
  }

  SymbolTable& table_;
  std::vector<Scope> scopes_;
  NodeId function_ = NodeId::none;
};

SymbolTable::SymbolTable(const Module& module) : by_node_(module.tree().size()) {
  Binder(*this).scope(module.root());
}

SymbolTable::SymbolTable(const Module& module, std::span<const Node> statements) {
  Binder(*this).some_statements(module.root(), statements);
}

const Symbol* SymbolTable::find(Node name) const {
  const auto index = static_cast<std::size_t>(name.id());
  std::uint32_t number = 0;
  if (index < by_node_.size()) {
    number = by_node_[index];
  } else if (const auto found = by_some_nodes_.find(name.id()); found != by_some_nodes_.end()) {
    number = found->second;
  }
  return number == 0 ? nullptr : &symbols_[number - 1];
}

}  // namespace warpsmith::ptx
