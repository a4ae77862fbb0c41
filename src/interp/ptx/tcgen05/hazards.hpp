// The order of accesses to tensor memory.
//
// Tensor memory has no cache, so any barrier orders accesses that have finished, even a relaxed
// one. What a kernel must get right is to wait for them to finish.
#pragma once

#include <span>
#include <vector>

#include "interp/ptx/tcgen05/tensor_memory.hpp"

namespace warpsmith::interp {

/// The epoch that enters a thread's clock once it has waited for all of `agent`'s work that was
/// issued until `issue`.
Epoch completion_of(Epoch issue, Agent agent, std::uint32_t warp);

/// Reports each earlier access that conflicts with `access` and is not ordered before it.
void check_order(Cluster& cluster, const TensorAccess& access,
                 std::span<const TensorAccess> history);

/// Adds the access to the history, in place of those that it stands for.
void record(const TensorAccess& access, std::vector<TensorAccess>& history);

}  // namespace warpsmith::interp
