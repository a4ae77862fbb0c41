#include "interp/ptx/load_roles.hpp"

#include <vector>

namespace warpsmith::interp {
namespace {

using Writers = std::vector<std::vector<Instruction*>>;  // By slot.

// Walks back from the `ends` of every instruction, and sets `role` in the loads that it reaches.
void trace_back(PtxProgram& program, const Writers& writers, std::vector<Slot> Instruction::* ends,
                bool Instruction::* role, bool only_moves) {
  std::vector<Slot> open;
  for (const Instruction& instruction : program.instructions) {
    open.insert(open.end(), (instruction.*ends).begin(), (instruction.*ends).end());
  }
  std::vector<bool> is_done(program.slot_count);
  while (!open.empty()) {
    const auto slot = static_cast<std::size_t>(open.back());
    open.pop_back();
    if (is_done[slot]) {
      continue;
    }
    is_done[slot] = true;
    for (Instruction* writer : writers[slot]) {
      if (writer->flow == Flow::loads) {
        writer->*role = true;
      } else if (writer->is_move || !only_moves) {
        for (const RegisterUse& operand : writer->registers) {
          open.push_back(operand.is_written ? Slot::sink : operand.slot);
        }
      }
    }
  }
}

}  // namespace

void find_load_roles(PtxProgram& program) {
  Writers writers(program.slot_count);
  for (Instruction& instruction : program.instructions) {
    for (const RegisterUse& operand : instruction.registers) {
      if (operand.is_written) {
        writers[static_cast<std::size_t>(operand.slot)].push_back(&instruction);
      }
    }
  }
  trace_back(program, writers, &Instruction::steering, &Instruction::is_poll, false);
  trace_back(program, writers, &Instruction::compared, &Instruction::opens_swap, true);
}

}  // namespace warpsmith::interp
