// `setmaxnreg`. A warp can take only the registers that other warps of its block have given up.
#pragma once

#include <cstdint>
#include <optional>

#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

/// The registers that each thread starts with, if the launch bounds settle that. `asked` is the
/// largest count of any `setmaxnreg` in the kernel.
std::optional<std::uint32_t> entry_registers(const ptx::FunctionView& kernel, std::uint32_t asked);

/// Executes `setmaxnreg` for a whole warp.
void change_registers(Execution& execution, bool is_increase, std::uint32_t count);

/// Checks, as a block ends, that the warps of each warpgroup have made the same change.
void check_register_changes(const Execution& execution);

}  // namespace warpsmith::interp
