#include "runtime/modules/bounded_waits.hpp"

#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "ptx/ir/constant.hpp"
#include "ptx/ir/shared_variables.hpp"
#include "support/affixes.hpp"
#include "support/debug_variables.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// In a cluster, the top byte of a shared address is the block's rank.
constexpr std::uint32_t offset_in_block_mask = 0xFF'FFFF;

// A function's own variable hides one of the module.
SharedNames names_seen_from(std::string_view function, std::string_view variable,
                            const ptx::Module& module, const ptx::SymbolTable& table) {
  NodeId owner = NodeId::none;
  for (const ptx::FunctionView& view : ptx::functions(module)) {
    owner = view.name == function ? view.node.id() : owner;
  }
  for (const NodeId scope : {owner, NodeId::none}) {
    for (const ptx::Symbol& symbol : table.symbols()) {
      if (symbol.function == scope && symbol.variable && symbol.variable->name == variable) {
        return ptx::names_of_shared(symbol);
      }
    }
  }
  return {};
}

void read_wait_comments(BoundedWait& wait, const ptx::Symbol& symbol, const ptx::Module& module,
                        const ptx::SymbolTable& table) {
  for (const std::string_view whole : split(symbol.declaration.first_token().trivia(), '\n')) {
    std::string_view line = trim(whole);
    if (remove_prefix(line, debug::function_comment)) {
      wait.function = line;
    } else if (remove_prefix(line, debug::origin_comment)) {
      wait.origin = line;
    } else if (remove_prefix(line, debug::shared_comment)) {
      wait.shared.push_back(names_seen_from(wait.function, line, module, table));
    }
  }
}

std::string barrier_in_words(const BoundedWait& wait, std::uint32_t address,
                             const std::byte* addresses) {
  SharedNames names;
  for (const SharedNames& variable : wait.shared) {
    std::uint32_t start = 0;
    std::memcpy(&start, addresses, sizeof start);
    addresses += sizeof start;
    names.add(variable, start & offset_in_block_mask);
  }
  return names.describe(address & offset_in_block_mask)
      .value_or(fmt::format("at shared address {:#x}", address));
}

}  // namespace

std::size_t BoundedWait::report_bytes() const {
  return sizeof(debug::WaitReport) + shared.size() * sizeof(std::uint32_t);
}

std::optional<Diagnostic> BoundedWait::finding(const std::byte* report) const {
  debug::WaitReport head = {};
  std::memcpy(&head, report, sizeof head);
  if (head.is_written == 0) {
    return std::nullopt;
  }
  return Diagnostic{
      .kind = FindingKind::deadlock,
      .message = fmt::format(
          "'{}' gave up after waiting {} ms for the phase of parity {} of the mbarrier {}",
          function, std::chrono::duration_cast<std::chrono::milliseconds>(limit).count(),
          head.parity, barrier_in_words(*this, head.address, report + sizeof head)),
      .file = file,
      .notes = {"written at " + origin,
                fmt::format("in thread {} of block {}", to_string(head.thread),
                            to_string(head.block)),
                "likely cure: run the kernel on the CPU device, which shows the arrivals or bytes "
                "that the mbarrier lacks; if the wait is only slow, raise the limit"},
      .kernel = function,
      .origin = origin};
}

std::vector<BoundedWait> bounded_waits_of(const ptx::Module& module) {
  const ptx::SymbolTable table(module);
  std::vector<BoundedWait> waits;
  std::chrono::nanoseconds limit = {};
  for (const ptx::Symbol& symbol : table.symbols()) {
    if (!symbol.variable || symbol.function != NodeId::none) {
      continue;
    }
    const ptx::VariableView& variable = *symbol.variable;
    if (variable.name == debug::wait_limit_variable && variable.initializer) {
      limit = std::chrono::nanoseconds(ptx::evaluate_size(variable.initializer));
    } else if (variable.name.starts_with(debug::wait_variable_prefix)) {
      BoundedWait wait = {std::string(variable.name), limit, module.name()};
      read_wait_comments(wait, symbol, module, table);
      // Without its comments, the size of a report is unknown. The wait then traps with no report.
      if (!wait.function.empty()) {
        waits.push_back(std::move(wait));
      }
    }
  }
  return waits;
}

}  // namespace warpsmith
