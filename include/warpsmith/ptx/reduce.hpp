// Reductions of one 32-bit value across threads.
#pragma once

#include <cstdint>

#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::ptx {

enum class Reduction : std::uint8_t { sum, min, max };

/// Leaves the warp's result in `value` in all 32 lanes, which must all run it.
/// Emits five rounds of `shfl.sync.bfly` and the operation.
void warp_reduce(Builder& k, Reg value, Reduction reduction, Location where = Location::here());

/// Leaves the block's result in `value` in every thread. The block is `threads` by 1 by 1, in whole
/// warps, and all of it must run this. Emits a `warp_reduce`; for several warps, also an exchange
/// through static shared memory around `bar.sync 0`, and a second `warp_reduce`. In a loop, put
/// another barrier between one turn's reduction and the next.
void block_reduce(Builder& k, Reg value, Reduction reduction, std::uint32_t threads,
                  Location where = Location::here());

}  // namespace warpsmith::ptx
