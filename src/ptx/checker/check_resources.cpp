// The limits on parameters, constant memory and static shared memory.
#include <map>
#include <set>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "support/bits.hpp"

namespace warpsmith::ptx {
namespace {

constexpr std::uint64_t max_constant_bytes = std::uint64_t{64} * 1024;

bool takes_room_in(const Symbol& symbol, Space space) {
  return symbol.variable && symbol.variable->space == space &&
         symbol.variable->linkage != ".extern";
}

void check_constant_memory(const SymbolTable& symbols, Report& report) {
  std::uint64_t total = 0;
  for (const Symbol& symbol : symbols.symbols()) {
    if (!takes_room_in(symbol, Space::constant)) {
      continue;
    }
    total = align_up(total, symbol.variable->alignment) + symbol.variable->bytes();
    if (total > max_constant_bytes) {
      report.error(symbol.name, FindingKind::memory,
                   fmt::format("this brings constant memory to {} bytes, over the limit of {}",
                               total, max_constant_bytes));
      return;
    }
  }
}

// The shared variables and the functions that one function refers to.
struct Uses {
  std::set<const Symbol*> shared;
  std::set<std::string_view> callees;
};

Uses uses_of(Node body, const SymbolTable& symbols) {
  Uses uses;
  walk(body, [&](Node node) {
    const Symbol* symbol = symbols.find(node);
    if (symbol != nullptr && takes_room_in(*symbol, Space::shared)) {
      uses.shared.insert(symbol);
    } else if (symbol != nullptr && symbol->of == Symbol::Class::function) {
      uses.callees.insert(node.text());
    }
  });
  return uses;
}

// The total leaves out padding, which depends on the order that ptxas picks.
std::uint64_t shared_bytes(std::string_view kernel, const std::map<std::string_view, Uses>& uses) {
  std::set<const Symbol*> shared;
  std::set<std::string_view> seen = {kernel};
  for (std::vector<std::string_view> pending = {kernel}; !pending.empty();) {
    const auto found = uses.find(pending.back());
    pending.pop_back();
    if (found == uses.end()) {
      continue;
    }
    shared.insert(found->second.shared.begin(), found->second.shared.end());
    for (const std::string_view callee : found->second.callees) {
      if (seen.insert(callee).second) {
        pending.push_back(callee);
      }
    }
  }
  std::uint64_t total = 0;
  for (const Symbol* symbol : shared) {
    total += symbol->variable->bytes();
  }
  return total;
}

void check_shared_memory(const Module& module, const SymbolTable& symbols, Target target,
                         Report& report) {
  const std::vector<FunctionView> all = functions(module);
  std::map<std::string_view, Uses> uses;
  for (const FunctionView& function : all) {
    uses[function.name] = uses_of(function.body, symbols);
  }
  const std::uint64_t limit = target.limits().static_shared_bytes;
  for (const FunctionView& function : all) {
    const std::uint64_t total = function.is_kernel ? shared_bytes(function.name, uses) : 0;
    if (total > limit) {
      report.error(function.node.child(Kind::name), FindingKind::memory,
                   fmt::format("this kernel has {} bytes of static shared memory, over the limit "
                               "of {} for {}; use an .extern .shared array",
                               total, limit, target.name()));
    }
  }
}

}  // namespace

void check_parameter_bytes(const FunctionView& kernel, Dialect dialect, Report& report) {
  const bool has_large_parameters = dialect.version >= Version{8, 1} && dialect.target.sm() >= 70;
  const std::uint64_t limit = has_large_parameters ? 32764 : 4352;
  const std::uint64_t total = kernel.parameter_offsets().back();
  if (total > limit) {
    report.error(
        kernel.node.child(Kind::name), FindingKind::memory,
        fmt::format("this kernel has {} bytes of parameters, over the limit of {}", total, limit));
  }
}

void check_memory(const Module& module, const SymbolTable& symbols, Dialect dialect,
                  Report& report) {
  report.attempt([&] { check_constant_memory(symbols, report); });
  if (dialect.is_target_known) {
    report.attempt([&] { check_shared_memory(module, symbols, dialect.target, report); });
  }
}

}  // namespace warpsmith::ptx
