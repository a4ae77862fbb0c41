#pragma once

#include "interp/ptx/ptx_program.hpp"

namespace warpsmith::interp {

/// Sets `is_poll`, `opens_swap` and `has_reader` in each instruction. It ignores the order of
/// instructions, so a register that is reused gives a load the roles of all its values.
void find_load_roles(PtxProgram& program);

}  // namespace warpsmith::interp
