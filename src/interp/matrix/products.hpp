// The rules of `wgmma`: its groups, its fence, and the registers that it holds while in flight.
//
// A product is computed as it starts. The checks see to it that nobody can tell.
#pragma once

#include <span>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

/// Gives the time of its reads of shared memory.
Epoch start_product(Execution& execution, std::span<const Slot> accumulator,
                    std::span<const Slot> a_registers);
void fence_products(Execution& execution);
void commit_products(Execution& execution);
/// The four warps make one product, so this also waits until all of them have started it.
void wait_for_products(Execution& execution, std::uint64_t groups_left);

/// For any other instruction.
void check_product_registers(Execution& execution);

}  // namespace warpsmith::interp
