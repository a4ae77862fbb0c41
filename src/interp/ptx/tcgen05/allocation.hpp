// What the end of a block needs of the allocation of tensor memory.
#pragma once

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

/// Call this when a block has ended.
void check_tensor_memory_is_free(const Execution& execution);

}  // namespace warpsmith::interp
