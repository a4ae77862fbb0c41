// When a `tcgen05.ld` counts as finished.
#pragma once

#include <span>

#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

void start_tensor_load(Execution& execution, Epoch issue, std::span<const Slot> registers);

/// Finishes the warp's loads up to the one at `time`.
void finish_tensor_loads(Execution& execution, std::uint32_t time);

/// Call this before each step while a load is in flight. An instruction that reads a loaded
/// register waits for the load, as `tcgen05.wait::ld` does, and some kernels rely on that alone. A
/// `mov` does not count, because ptxas may eliminate it.
void follow_loaded_registers(Execution& execution);

}  // namespace warpsmith::interp
