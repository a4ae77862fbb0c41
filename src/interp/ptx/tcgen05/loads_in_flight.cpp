#include "interp/ptx/tcgen05/loads_in_flight.hpp"

#include <algorithm>

namespace warpsmith::interp {

void start_tensor_load(Execution& execution, Epoch issue, std::span<const Slot> registers) {
  TensorWork& work = state_of(execution.warp).tensor_work;
  work.last_load = issue.time;
  work.loaded_at.resize(program_of(execution).slot_count);
  for (const Slot slot : registers) {
    work.loaded_at[static_cast<std::size_t>(slot)] = issue.time;
  }
}

void finish_tensor_loads(Execution& execution, std::uint32_t time) {
  TensorWork& work = state_of(execution.warp).tensor_work;
  if (time > work.loads_done) {
    work.loads_done = time;
    execution.warp.clocks.acquire(
        all_lanes, Clock({execution.actor_for(Agent::tensor_load), time, all_lanes}));
  }
}

void follow_loaded_registers(Execution& execution) {
  std::vector<std::uint32_t>& loaded_at = state_of(execution.warp).tensor_work.loaded_at;
  const Instruction& instruction = instruction_of(execution);
  std::uint32_t latest = 0;
  for (const RegisterUse& use : instruction.registers) {
    latest = std::max(latest, use.is_written ? 0 : loaded_at[static_cast<std::size_t>(use.slot)]);
  }
  for (const RegisterUse& use : instruction.registers) {
    if (use.is_written) {
      loaded_at[static_cast<std::size_t>(use.slot)] = latest;
    }
  }
  if (!instruction.is_move) {
    finish_tensor_loads(execution, latest);
  }
}

}  // namespace warpsmith::interp
