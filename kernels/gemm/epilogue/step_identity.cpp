#include "gemm/epilogue/step_identity.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "common/common.hpp"

namespace warpsmith::kernels::gemms {
namespace {

// The step's code for one element, in a kernel of its own. It takes a copy, because a mutable
// lambda changes as it is called.
std::string trace(EpilogueStep step, std::string_view target) {
  ptx::ModuleBuilder module(target, {.line_info = false});
  module.kernel("step", [&](ptx::Builder& k) {
    const Regs operands = k.regs(f32, 2 + static_cast<int>(step.inputs.size()));
    const auto input = [&](std::string_view name) {
      return operands[2 + static_cast<int>(&input_named(step, name) - step.inputs.data())];
    };
    step.apply({k, operands[0], operands[1], input});
  });
  return ptx::emit(module.ir());
}

std::string code_of(const EpilogueStep& step, std::string_view target) {
  if (const auto* code = step.apply.target<LibraryCode>()) {
    return std::string(code->name);
  }
  return fmt::format("{}#{:016x}", step.name, std::hash<std::string>()(trace(step, target)));
}

}  // namespace

std::string identity_of(const Epilogue& epilogue, std::string_view target) {
  constexpr std::array kinds = {"scalar", "per_tensor", "per_row", "per_column", "matrix"};
  std::string identity;
  for (const EpilogueStep& step : epilogue) {
    identity += fmt::format("+{}{}", code_of(step, target), step.is_gate ? ".gate" : "");
    for (const EpilogueInput& input : step.inputs) {
      identity += fmt::format("({} {} {}{}{})", input.name, to_string(input.dtype),
                              kinds.at(static_cast<std::size_t>(input.kind)),
                              input.factor.empty() ? "" : " by ", input.factor);
    }
  }
  return identity;
}

const EpilogueInput& input_named(const EpilogueStep& step, std::string_view name) {
  const auto input = std::ranges::find(step.inputs, name, &EpilogueInput::name);
  if (input == step.inputs.end()) {
    refuse("gemm", fmt::format("the step '{}' asks for '{}', which is not one of its inputs",
                               step.name, name));
  }
  return *input;
}

}  // namespace warpsmith::kernels::gemms
