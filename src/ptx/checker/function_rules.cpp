#include "ptx/checker/function_rules.hpp"

#include <array>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {

FunctionRules::FunctionRules(const FunctionView& function, Report& report)
    : is_kernel_(function.is_kernel),
      has_block_memory_(find_directive(function.node, ".minperctamemory")),
      report_(report) {}

void FunctionRules::check(Node node, const InstructionFacts& facts, const Match& match,
                          Dialect dialect) {
  if (facts.op == Op::tcgen05) {
    check_block_group(node, match.first_of(std::array{Mod::cta_group_1, Mod::cta_group_2}));
  } else if (is_kernel_ && (facts.op == Op::mov || facts.op == Op::cvt)) {
    check_block_memory(node, facts);
  } else if (is_kernel_ && contains(facts.modifiers, Mod::param_func)) {
    check_function_space(node, facts, dialect);
  }
}

void FunctionRules::check_block_group(Node node, Mod group) {
  if (group != Mod::none && block_group_ != Mod::none && group != block_group_) {
    report_.error(node, FindingKind::modifier,
                  fmt::format("all tcgen05 instructions in a function must use the same "
                              ".cta_group, and an earlier one uses {}",
                              spec::modifier(block_group_).text));
  }
  block_group_ = block_group_ == Mod::none ? group : block_group_;
}

void FunctionRules::check_block_memory(Node node, const InstructionFacts& facts) {
  const std::string_view name = facts.operands.back().parts[0].name;
  if (name.starts_with("%perctamemory") && !has_block_memory_) {
    report_.error(node, FindingKind::directive,
                  fmt::format("a kernel that reads {} needs .minperctamemory", name));
  }
}

// ptxas 13.0 overlooks this in a load.
void FunctionRules::check_function_space(Node node, const InstructionFacts& facts,
                                         Dialect dialect) {
  const bool is_store = facts.op == Op::st;
  if (facts.operands[is_store ? 0 : 1].parts[0].of == ScalarFacts::Class::reg) {
    report_.add(node,
                {FindingKind::operand,
                 "in a kernel, .param::func needs the name of a call's .param variable"},
                is_store || dialect.version > Version{9, 0} ? Severity::error : Severity::warning);
  }
}

}  // namespace warpsmith::ptx
