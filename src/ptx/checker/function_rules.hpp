#pragma once

#include "ptx/checker/report.hpp"

namespace warpsmith::ptx {

/// Checks what an instruction's validity owes to the rest of its function.
class FunctionRules {
 public:
  FunctionRules(const FunctionView& function, Report& report);

  void check(Node node, const InstructionFacts& facts, const Match& match, Dialect dialect);

 private:
  void check_block_group(Node node, Mod group);
  void check_block_memory(Node node, const InstructionFacts& facts);
  void check_function_space(Node node, const InstructionFacts& facts, Dialect dialect);

  bool is_kernel_;
  bool has_block_memory_;
  Mod block_group_ = Mod::none;
  Report& report_;
};

}  // namespace warpsmith::ptx
