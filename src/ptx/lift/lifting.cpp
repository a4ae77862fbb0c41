#include "ptx/lift/lifting.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/syntax/cpp_names.hpp"

namespace warpsmith::ptx {

void cannot_lift(Node node, std::string_view what) {
  throw Error(node.diagnose(FindingKind::lift, fmt::format("the builder cannot express {}", what)));
}

Lifting::Lifting(const Module& module, Dialect dialect)
    : dialect(dialect), symbols(module), resolver(symbols) {
  walk(module.root(), [&](Node node) {
    const Symbol* symbol = symbols.find(node);
    if (symbol != nullptr && symbol->name.id() != node.id()) {
      std::uint64_t& extent = extents_[&symbol->first_declaration()];
      extent = std::max(extent, NumberedName(node.text()).number.value_or(0) + 1);
    }
  });
}

void Lifting::bind(const Symbol& symbol, std::string expression) {
  handles_[&symbol.first_declaration()] = std::move(expression);
}

const std::string& Lifting::handle(const Symbol& symbol) const {
  if (!is_bound(symbol)) {
    cannot_lift(symbol.name, "a use of this name before its declaration");
  }
  has_used_module_symbol |= symbol.function == NodeId::none;
  return handles_.at(&symbol.first_declaration());
}

std::string Lifting::name(Node token) const {
  if (token.text() == "_") {
    return "ptx::sink";
  }
  const Symbol* symbol = symbols.find(token);
  if (symbol == nullptr) {
    return "ptx::" + cpp_name(token.text().substr(1));
  }
  if (symbol->is_range()) {
    return fmt::format("{}[{}]", handle(*symbol), NumberedName(token.text()).number.value_or(0));
  }
  return handle(*symbol);
}

}  // namespace warpsmith::ptx
