#pragma once

#include "gemm/epilogue/output.hpp"

namespace warpsmith::kernels::gemms {

/// Adds up the sums of a cluster's blocks through their shared memory, always in the same order, so
/// it needs no workspace. Each block then finishes and stores its own share of the tile's columns.
///
/// All consumer threads must call it. By then, only their own wgmma may still be using `scratch`.
void add_up_and_store(ptx::Builder& k, const Variant& variant, const Output& output,
                      Regs accumulator, const Tile& corner, Reg scratch, Reg rank);

/// The block's other threads run this meanwhile, to pass the same cluster barriers.
void attend_exchange(ptx::Builder& k);

}  // namespace warpsmith::kernels::gemms
