#include "interp/ptx/load_roles.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace warpsmith::interp {
namespace {

using Writers = std::vector<std::vector<Instruction*>>;  // By slot.

using Origins = std::multimap<Slot, Slot>;  // Where a value is passed from, by where it goes.

// Unoptimized code passes the expected value of a compare-and-swap through several functions.
Origins find_passes(const PtxProgram& program) {
  std::map<Slot, const Routine*> routines;
  for (const auto& [address, routine] : program.functions) {
    routines.emplace(routine.address, &routine);
  }
  Origins origins;
  const auto connect = [&](std::span<const Passed> to, std::span<const Passed> from) {
    for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
      origins.emplace(to[i].slot, from[i].slot);
    }
  };
  for (const Instruction& instruction : program.instructions) {
    origins.insert(instruction.passes.begin(), instruction.passes.end());
    const auto callee =
        instruction.call ? routines.find(instruction.call->function) : routines.end();
    if (callee != routines.end()) {
      connect(callee->second->parameters, instruction.call->arguments);
      connect(instruction.call->results, callee->second->results);
    }
  }
  return origins;
}

// Walks back from the `ends` of every instruction, and sets `role` in the loads that it reaches.
void trace_back(PtxProgram& program, const Writers& writers, const Origins& passes,
                std::vector<Slot> Instruction::* ends, bool Instruction::* role, bool only_moves) {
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
    for (auto [pass, end] = passes.equal_range(static_cast<Slot>(slot)); pass != end; ++pass) {
      open.push_back(pass->second);
    }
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

// By slot. A caller is taken to read every result of a function.
std::vector<bool> find_read_slots(const PtxProgram& program) {
  std::vector<bool> is_read(program.slot_count);
  for (const Instruction& instruction : program.instructions) {
    for (const RegisterUse& operand : instruction.registers) {
      if (!operand.is_written) {
        is_read[static_cast<std::size_t>(operand.slot)] = true;
      }
    }
  }
  for (const Step& step : program.steps) {
    is_read[static_cast<std::size_t>(step.guard.slot)] = true;
  }
  for (const auto& [address, function] : program.functions) {
    for (const Passed& result : function.results) {
      std::fill_n(is_read.begin() + static_cast<std::ptrdiff_t>(result.slot), result.parts, true);
    }
  }
  return is_read;
}

void find_shared_bases(PtxProgram& program) {
  std::map<Slot, int> loads;
  for (const Instruction& instruction : program.instructions) {
    if (instruction.base) {
      ++loads[*instruction.base];
    }
  }
  for (Instruction& instruction : program.instructions) {
    instruction.shares_base = instruction.base && loads[*instruction.base] > 1;
  }
}

}  // namespace

void find_load_roles(PtxProgram& program) {
  const std::vector<bool> is_read = find_read_slots(program);
  Writers writers(program.slot_count);
  for (Instruction& instruction : program.instructions) {
    for (const RegisterUse& operand : instruction.registers) {
      if (operand.is_written) {
        writers[static_cast<std::size_t>(operand.slot)].push_back(&instruction);
        instruction.has_reader |= is_read[static_cast<std::size_t>(operand.slot)];
      }
    }
  }
  trace_back(program, writers, {}, &Instruction::steering, &Instruction::is_poll, false);
  trace_back(program, writers, find_passes(program), &Instruction::compared,
             &Instruction::opens_swap, true);
  find_shared_bases(program);
}

}  // namespace warpsmith::interp
