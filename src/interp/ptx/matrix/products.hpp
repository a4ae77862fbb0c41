// The rules of `wgmma`: its groups, its fence, and the registers that it holds while in flight.
//
// A product is computed when it is issued. Any access that could observe the difference is
// reported.
#pragma once

#include <span>

#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

/// Starts a `wgmma`, and returns the epoch of its reads of shared memory.
Epoch start_product(Execution& execution, std::span<const Slot> accumulator,
                    std::span<const Slot> a_registers);
void fence_products(Execution& execution);
void commit_products(Execution& execution);
/// The four warps compute a product together, so this also waits until all of them have issued it.
void wait_for_products(Execution& execution, std::uint64_t groups_left);

/// Checks that an instruction other than `wgmma` does not use a register that is in flight.
void check_product_registers(Execution& execution);

}  // namespace warpsmith::interp
