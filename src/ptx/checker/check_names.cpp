// Names that are reserved, or declared twice.
#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"

namespace warpsmith::ptx {
namespace {

bool is_reserved(const Symbol& symbol) {
  const std::string_view name = symbol.name.text();
  // A function may hide a special register, but the module's scope already has it.
  const bool is_special =
      symbol.function == NodeId::none && spec::find_special_register(name) != nullptr;
  return is_special || name == "_" || name == "$" || name == "WARP_SZ" || name == "inlined_at" ||
         name == "function_name";
}

bool have_same_shape(const VariableView& a, const VariableView& b) {
  const auto is_same_size = [](std::uint64_t one, std::uint64_t other) {
    return one == other || one == 0 || other == 0;
  };
  return a.type == b.type && a.opaque_type == b.opaque_type && a.space == b.space &&
         a.vector_width == b.vector_width &&
         std::ranges::equal(a.dimensions, b.dimensions, is_same_size);
}

// These return why the later declaration conflicts with the earlier one, or "" if it does not.
std::string_view variable_clash(const VariableView& earlier, const VariableView& later) {
  if (earlier.linkage != ".extern" && later.linkage != ".extern") {
    return "is already declared";
  }
  return have_same_shape(earlier, later) && !later.linkage.empty()
             ? ""
             : "is declared with a different type or linkage";
}

std::string_view function_clash(const FunctionView& earlier, const FunctionView& later) {
  if (earlier.body) {
    return "is already defined";
  }
  if (prototype_of(earlier) != prototype_of(later) ||
      !std::ranges::equal(earlier.parameters, later.parameters, {}, &VariableView::space,
                          &VariableView::space) ||
      !std::ranges::equal(earlier.results, later.results, {}, &VariableView::space,
                          &VariableView::space)) {
    return "is declared with different parameters";
  }
  for (const std::string_view name : {".noreturn", ".abi_preserve", ".abi_preserve_control"}) {
    if (earlier.dimensions(name) != later.dimensions(name)) {
      return "is declared with different directives";
    }
  }
  const bool inherits_linkage = later.linkage.empty() && earlier.linkage != ".extern";
  return earlier.linkage == later.linkage || inherits_linkage
             ? ""
             : "is declared with a different linkage";
}

std::string_view clash(const Symbol& earlier, const Symbol& later) {
  if (earlier.variable && later.variable) {
    return variable_clash(*earlier.variable, *later.variable);
  }
  if (earlier.of == Symbol::Class::function && later.of == Symbol::Class::function) {
    return function_clash(FunctionView(earlier.declaration), FunctionView(later.declaration));
  }
  return "is already declared";
}

bool may_be_unnamed(const Symbol& symbol, Node owner) {
  return symbol.role != Role::plain && (owner.child(".callprototype") || owner.child(".entry"));
}

// Functions share one scope in ptxas, so a prototype inside a body hides no function.
class FunctionNames {
 public:
  const Symbol* earlier_than(const Symbol& symbol) {
    const bool follows_other_class = symbol.earlier != nullptr && symbol.earlier->of != symbol.of;
    if (symbol.of != Symbol::Class::function || follows_other_class) {
      return symbol.earlier;
    }
    const Symbol*& latest = latest_[symbol.name.text()];
    if (latest != nullptr && latest->declaration.id() == symbol.function) {
      return nullptr;  // A function is not defined until its body ends.
    }
    return std::exchange(latest, &symbol);
  }

 private:
  std::map<std::string_view, const Symbol*> latest_;
};

}  // namespace

void check_declared_names(const SymbolTable& symbols, const Module& module, Report& report) {
  FunctionNames functions;
  for (const Symbol& symbol : symbols.symbols()) {
    const Node owner = module.node(symbol.function);
    const bool is_in_prototype = symbol.role != Role::plain && !owner.child(Kind::block);
    if (is_reserved(symbol) && !(symbol.name.text() == "_" && may_be_unnamed(symbol, owner))) {
      report.error(symbol.name, FindingKind::name,
                   fmt::format("'{}' is reserved, and cannot be declared", symbol.name.text()));
    }
    const Symbol* earlier = functions.earlier_than(symbol);
    if (earlier == nullptr || is_in_prototype) {
      continue;
    }
    report.attempt([&] {
      const std::string_view fault = clash(*earlier, symbol);
      if (!fault.empty()) {
        report.error(symbol.name, FindingKind::name,
                     fmt::format("'{}' {} on line {}", symbol.name.text(), fault,
                                 earlier->name.diagnose({}, "").line));
      }
    });
  }
}

}  // namespace warpsmith::ptx
