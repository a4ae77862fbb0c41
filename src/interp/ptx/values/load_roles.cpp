#include "interp/ptx/values/load_roles.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

namespace warpsmith::interp {
namespace {

using Writers = std::vector<std::vector<Instruction*>>;  // By slot.

// How values pass through variables in memory, and between functions. Unoptimized code does both
// with the expected value of a compare-and-swap. Each variable gets a slot after the registers.
class Passes {
 public:
  Passes() = default;

  explicit Passes(const PtxProgram& program) : first_variable_(Slot{program.slot_count}) {
    std::map<Slot, const Routine*> routines;
    for (const auto& [address, routine] : program.functions) {
      routines.emplace(routine.address, &routine);
    }
    for (const Instruction& instruction : program.instructions) {
      const auto callee =
          instruction.call ? routines.find(instruction.call->function) : routines.end();
      if (callee != routines.end()) {
        connect(callee->second->parameters, instruction.call->arguments);
        connect(instruction.call->results, callee->second->results);
      } else if (instruction.moved) {
        connect(*instruction.moved, instruction.flow == Flow::loads);
      }
    }
  }

  std::size_t variables() const { return variables_.size(); }
  void add_origins(Slot slot, std::vector<Slot>& slots) const {
    for (auto [pass, end] = origins_.equal_range(slot); pass != end; ++pass) {
      slots.push_back(pass->second);
    }
  }

 private:
  Slot variable_at(Slot base, std::int64_t offset) {
    return variables_.try_emplace({base, offset}, first_variable_ + variables_.size())
        .first->second;
  }

  void connect(const Moved& moved, bool is_load) {
    if (moved.space == Space::local || moved.space == Space::generic) {
      const Slot variable = variable_at(moved.base, moved.offset);
      origins_.emplace(is_load ? moved.value : variable, is_load ? variable : moved.value);
    }
  }

  void connect(std::span<const Passed> to, std::span<const Passed> from) {
    const auto slot_of = [&](Passed passed) {
      return passed.parts == 0 ? variable_at(passed.slot, 0) : passed.slot;
    };
    for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
      origins_.emplace(slot_of(to[i]), slot_of(from[i]));
    }
  }

  Slot first_variable_ = Slot::sink;
  std::map<std::pair<Slot, std::int64_t>, Slot> variables_;
  std::multimap<Slot, Slot> origins_;
};

// Walks back from the `ends` of every instruction, and sets `role` in the loads that it reaches.
void trace_back(PtxProgram& program, const Writers& writers, const Passes& passes,
                std::vector<Slot> Instruction::* ends, bool Instruction::* role, bool only_moves) {
  std::vector<Slot> open;
  for (const Instruction& instruction : program.instructions) {
    open.insert(open.end(), (instruction.*ends).begin(), (instruction.*ends).end());
  }
  std::vector<bool> is_done(program.slot_count + passes.variables());
  while (!open.empty()) {
    const auto slot = static_cast<std::size_t>(open.back());
    open.pop_back();
    if (is_done[slot]) {
      continue;
    }
    is_done[slot] = true;
    passes.add_origins(static_cast<Slot>(slot), open);
    if (slot >= writers.size()) {
      continue;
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

void find_neighbours(PtxProgram& program) {
  const auto is_load = [](const Instruction& instruction) {
    return instruction.moved && instruction.flow == Flow::loads;
  };
  constexpr std::int64_t widest_field = 8;
  std::set<std::pair<Slot, std::int64_t>> addresses;
  for (const Instruction& instruction : program.instructions) {
    if (is_load(instruction)) {
      addresses.emplace(instruction.moved->base,
                        static_cast<std::int32_t>(instruction.moved->offset));
    }
  }
  for (Instruction& instruction : program.instructions) {
    if (is_load(instruction)) {
      const Slot base = instruction.moved->base;
      const std::int64_t offset = static_cast<std::int32_t>(instruction.moved->offset);
      instruction.has_neighbour =
          std::distance(addresses.lower_bound({base, offset - widest_field}),
                        addresses.upper_bound({base, offset + widest_field})) > 1;
    }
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
  trace_back(program, writers, Passes(program), &Instruction::compared, &Instruction::opens_swap,
             true);
  find_neighbours(program);
}

}  // namespace warpsmith::interp
