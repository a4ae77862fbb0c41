#include "inspect/suspects.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/ir/constant.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::inspection {
namespace {

using Instructions = std::vector<ptx::InstructionView>;
using Names = std::set<std::string_view>;

bool is_wgmma(const ptx::InstructionView& instruction, std::string_view operation) {
  return instruction.opcode == "wgmma" && contains(instruction.modifiers, operation);
}

std::uint64_t count_in(const ptx::InstructionView& instruction) {
  return instruction.operands.empty() ? 0 : ptx::evaluate_size(instruction.operands[0]);
}

void add_names(std::span<const ptx::Node> operands, Names& names) {
  for (const ptx::Node operand : operands) {
    ptx::walk(operand, [&](ptx::Node node) {
      if (node.kind() == ptx::Kind::name) {
        names.insert(node.text());
      }
    });
  }
}

// An instruction's result is its first operand, unless that is an address.
Names registers_touched(const ptx::InstructionView& instruction, Suspect suspect) {
  const std::span<const ptx::Node> operands = instruction.operands;
  const std::size_t results = operands.empty() || operands[0].kind() == ptx::Kind::address ? 0 : 1;
  Names names;
  add_names(
      suspect == Suspect::reads_accumulator ? operands.subspan(results) : operands.first(results),
      names);
  return names;
}

// A is in registers if it is a vector, and otherwise it is a descriptor.
std::span<const ptx::Node> operand_in_flight(const ptx::InstructionView& wgmma, Suspect suspect) {
  const std::span<const ptx::Node> operands = wgmma.operands;
  const std::size_t index = suspect == Suspect::writes_input ? 1 : 0;
  const bool is_vector = index < operands.size() && operands[index].kind() == ptx::Kind::vector;
  return is_vector ? operands.subspan(index, 1) : operands.first(0);
}

// The first instruction that touches a register of a wgmma that has not been waited for. It goes
// through the text in order, and follows no branch.
std::optional<ptx::Node> find_touch_in_flight(const Instructions& code, Suspect suspect) {
  std::deque<Names> groups(1);  // The last one is not committed yet.
  const auto is_in_flight = [&](std::string_view name) {
    return std::ranges::any_of(groups, [&](const Names& group) { return group.contains(name); });
  };
  for (const ptx::InstructionView& instruction : code) {
    if (is_wgmma(instruction, "mma_async")) {
      add_names(operand_in_flight(instruction, suspect), groups.back());
    } else if (is_wgmma(instruction, "commit_group")) {
      groups.emplace_back();
    } else if (is_wgmma(instruction, "wait_group")) {
      while (groups.size() - 1 > count_in(instruction)) {
        groups.pop_front();
      }
    } else if (std::ranges::any_of(registers_touched(instruction, suspect), is_in_flight)) {
      return instruction.node;
    }
  }
  return std::nullopt;
}

// A wgmma also stands in for a touch that the order of the text does not show.
bool is_candidate(const ptx::InstructionView& instruction, Suspect suspect) {
  switch (suspect) {
    case Suspect::none:
      return false;
    case Suspect::setmaxnreg:
    case Suspect::lowest_setmaxnreg:
      return instruction.opcode == "setmaxnreg";
    case Suspect::call:
      return instruction.opcode == "call";
    default:
      return is_wgmma(instruction, "mma_async");
  }
}

}  // namespace

ptx::Node find_suspect(const ptx::FunctionView& function, Suspect suspect) {
  Instructions code = ptx::instructions(function.body);
  if (suspect == Suspect::reads_accumulator || suspect == Suspect::writes_accumulator ||
      suspect == Suspect::writes_input) {
    if (const std::optional<ptx::Node> touch = find_touch_in_flight(code, suspect)) {
      return *touch;
    }
  }
  std::erase_if(code, [&](const auto& instruction) { return !is_candidate(instruction, suspect); });
  if (code.empty()) {
    return function.node;
  }
  return suspect == Suspect::lowest_setmaxnreg ? std::ranges::min(code, {}, count_in).node
                                               : code.front().node;
}

}  // namespace warpsmith::inspection
