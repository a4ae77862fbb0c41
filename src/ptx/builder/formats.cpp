// Checks that use what the builder knows about an operand but the PTX text does not show, such as
// that a b16 register holds a bf16, or that a literal was a double.
#include <cmath>

#include <fmt/core.h>

#include "ptx/builder/state.hpp"

namespace warpsmith::ptx {
namespace {

bool only_moves_bits(Op op) {
  return op == Op::ld || op == Op::ldu || op == Op::st || op == Op::mov || op == Op::selp;
}

bool names_bits(Mod type) {
  return type == Mod::none || type == Mod::b8 || type == Mod::b16 || type == Mod::b32;
}

}  // namespace

void FunctionState::check_formats(const InstructionData& instruction, const Match& match) const {
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    const spec::Operand& wanted = *match.operands.at(i);
    const Mod read_as = match.resolve(wanted.type);
    const auto refuse = [&](const std::string& problem) {
      fail(FindingKind::operand,
           fmt::format("operand {} of {} is {}, {}", i + 1,
                       spelling(instruction.mnemonic.op(), instruction.mnemonic.modifiers()),
                       spec::modifier(read_as).text, problem),
           instruction.where);
    };
    for (const Scalar& part : instruction.operands[i].parts) {
      const auto* real = std::get_if<double>(&part);
      if (real != nullptr && read_as == Mod::f32 && std::isfinite(*real) &&
          std::isinf(static_cast<float>(*real))) {
        refuse(fmt::format("which cannot hold {}", *real));
      }
      const auto* reg = std::get_if<Reg>(&part);
      const Type held = reg == nullptr ? b32 : info(*reg, instruction.where).held;
      if ((held == bf16 || held == bf16x2) && read_as != modifier(held) && !names_bits(read_as) &&
          !only_moves_bits(match.form->op)) {
        refuse(fmt::format("but the register holds {}; convert it with cast", to_string(held)));
      }
    }
  }
}

}  // namespace warpsmith::ptx
