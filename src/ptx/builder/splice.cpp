// Builds in a module of its own, and hands the statements to the editor as text.
#include "warpsmith/ptx/splice.hpp"

#include <map>
#include <utility>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"
#include "ptx/ir/layout.hpp"

namespace warpsmith::ptx {
namespace {

// The edited module keeps its `.version`, which limits what can be spliced in. It does not get this
// module's variables, which the debug options would need.
ModuleState state_for(const Module& module, Location where) {
  Report report;
  const std::optional<Dialect> dialect = check_header(module, {}, report);
  if (!dialect) {
    throw Error(FindingKind::edit, report.diagnostics.at(0).message, where);
  }
  return {*dialect, {.version = dialect->version, .line_info = false, .debug = {}}};
}

}  // namespace

class SpliceState {
 public:
  SpliceState(Editor& editor, const FunctionView& function, Location where)
      : editor_(editor),
        host_(function),
        symbols_(editor.module()),
        resolver_(symbols_),
        module_(state_for(editor.module(), where)),
        function_(module_, {function.is_kernel ? ".entry" : ".func", function.name,
                            Linkage::internal, false}),
        place_(function.body.first().next()) {
    if (!function.body || !editor.parent(function.node)) {
      throw Error(FindingKind::edit,
                  "this is not a function with a body in the module that is being edited", where);
    }
    reserve_names();
    while (place_.kind() == Kind::declaration) {
      place_ = place_.next();
    }
  }

  void run(const std::function<void(Builder&, Cursor&)>& body, Location where) {
    Cursor cursor(*this);
    function_.run([&](Builder& k) { body(k, cursor); });
    if (!function_.results_.empty() || function_.writer_.node(function_.node_).first()) {
      throw Error(FindingKind::edit,
                  "a splice can add statements and parameters to a function, but not a result or a "
                  "directive",
                  where);
    }
    function_.check_labels();
    move_to(place_, where);
    editor_.insert_before(host_.body.first().next(), text_of(function_.take_declarations()));
    for (const NodeId parameter : function_.parameters_) {
      editor_.append_parameter(host_.node, text_of({parameter}));
    }
    for (const auto& [place, text] : insertions_) {
      editor_.insert_before(place, text);
    }
  }

  void move_to(Node place, Location where) {
    if (editor_.parent(place).kind() != Kind::block || place.text() == "{" ||
        !enclosing(place).contains(host_.node.id())) {
      throw Error(FindingKind::edit,
                  fmt::format("this node is not a statement of '{}'", host_.name), where);
    }
    if (function_.scope_ != 0) {
      throw Error(FindingKind::edit, "the cursor cannot move while a scope is open", where);
    }
    if (!function_.statements().empty()) {
      insertions_.emplace_back(place_, text_of(std::exchange(function_.statements(), {})));
    }
    place_ = place;
  }

  Reg reg(std::string_view name, Location where) {
    const Symbol& symbol = find(name, "a scalar register", where, [](const Symbol& found) {
      return found.is_register() && found.variable->vector_width == 1;
    });
    const Type type = resolver_.facts_of(symbol).type;
    return {{function_.owner_, function_.registers_.add_undeclared(type, std::string(name))}, type};
  }

  Variable variable(std::string_view name, Location where) {
    const Symbol& symbol = find(name, "a variable", where, [](const Symbol& found) {
      return found.variable && !found.is_register();
    });
    const VariableView& view = *symbol.variable;
    function_.variables_.push_back(
        {std::string(name), storage_of(view), symbol.role, view.opaque_type});
    return {{function_.owner_, static_cast<std::uint32_t>(function_.variables_.size() - 1)},
            view.space};
  }

  Label label(std::string_view name, Location where) {
    find(name, "a label", where,
         [](const Symbol& found) { return found.of == Symbol::Class::label; });
    function_.labels_.push_back({.name = std::string(name), .scope = 0});
    return {{function_.owner_, static_cast<std::uint32_t>(function_.labels_.size() - 1)}};
  }

  Function function(std::string_view name, Location where) {
    const Symbol& symbol = find(name, "a function", where, [](const Symbol& found) {
      return found.of == Symbol::Class::function;
    });
    return module_.add_function({std::string(name), prototype_of(FunctionView(symbol.declaration)),
                                 Linkage::internal, false},
                                where);
  }

 private:
  void reserve_names() {
    for (const Symbol& symbol : symbols_.symbols()) {
      if (symbol.function != host_.node.id() && symbol.function != NodeId::none) {
        continue;
      }
      const std::string_view name = symbol.name.text();
      by_name_.emplace(symbol.is_range() ? name : NumberedName(name).stem, &symbol);
      NameTable& names = name.starts_with('%') ? function_.registers_.names : function_.names_;
      names.reserve(name, symbol.is_range());
    }
  }

  // Returns the groups that enclose a node, each with its distance from the node.
  std::map<NodeId, std::size_t> enclosing(Node node) const {
    std::map<NodeId, std::size_t> groups;
    for (Node outer = editor_.parent(node); outer; outer = editor_.parent(outer)) {
      groups.emplace(outer.id(), groups.size());
    }
    return groups;
  }

  template <class Test>
  const Symbol& find(std::string_view name, std::string_view wanted, Location where,
                     Test is_wanted) const {
    const std::map<NodeId, std::size_t> scopes = enclosing(place_);
    const Symbol* innermost = nullptr;
    for (auto [entry, end] = by_name_.equal_range(NumberedName(name).stem); entry != end; ++entry) {
      const Symbol& symbol = *entry->second;
      if (symbol.declares(name) && scopes.contains(symbol.scope) &&
          (innermost == nullptr || scopes.at(symbol.scope) <= scopes.at(innermost->scope))) {
        innermost = &symbol;
      }
    }
    if (innermost == nullptr || !is_wanted(*innermost)) {
      throw Error(FindingKind::name,
                  fmt::format("'{}' is not {} where the cursor is", name, wanted), where);
    }
    return *innermost;
  }

  std::string text_of(const std::vector<NodeId>& statements) const {
    std::string text;
    CanonicalLayout layout(text, Comments::keep);
    for (const NodeId statement : statements) {
      layout.statement(module_.writer.node(statement));
    }
    return text;
  }

  Editor& editor_;
  const FunctionView& host_;
  SymbolTable symbols_;
  Resolver resolver_;
  ModuleState module_;
  FunctionState function_;
  Node place_;
  std::multimap<std::string_view, const Symbol*> by_name_;  // Keyed by the name without its number.
  std::vector<std::pair<Node, std::string>> insertions_;
};

void Cursor::before(Node statement, Location where) {
  state_->move_to(statement, where);
}

void Cursor::after(Node statement, Location where) {
  state_->move_to(statement.next(), where);
}

Reg Cursor::reg(std::string_view name, Location where) {
  return state_->reg(name, where);
}

Variable Cursor::variable(std::string_view name, Location where) {
  return state_->variable(name, where);
}

Label Cursor::label(std::string_view name, Location where) {
  return state_->label(name, where);
}

Function Cursor::function(std::string_view name, Location where) {
  return state_->function(name, where);
}

void splice(Editor& editor, const FunctionView& function,
            const std::function<void(Builder&, Cursor&)>& body, Location where) {
  SpliceState(editor, function, where).run(body, where);
}

}  // namespace warpsmith::ptx
