#pragma once

#include "output.hpp"

namespace warpsmith::kernels::gemms {

/// Adds up the sums of a cluster's blocks through their shared memory, always in the same order, so
/// it needs no workspace. Each block then finishes and stores its own share of the tile's columns.
///
/// All consumers run it, once nothing uses `scratch` but their own wgmma. It has one cluster
/// barrier, which the block's other threads must also pass, and another must follow.
void add_up_and_store(ptx::Builder& k, const Variant& variant, const Output& output,
                      Regs accumulator, const Tile& corner, Reg scratch, Reg rank);

}  // namespace warpsmith::kernels::gemms
