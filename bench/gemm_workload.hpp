// One workload for every kind of GEMM.
#pragma once

#include "catalog.hpp"

namespace warpsmith::bench {

enum class GemmKind : std::uint8_t { plain, swiglu, fp8_fast, fp8_promoted, grouped, tiled };

/// The shape is M, N and K. With groups, their count comes first, and M is that of each.
GemmTask task_of(GemmKind kind, const Problem& problem);
Plan plan_of(GemmKind kind, const DeviceInfo& device, const Problem& problem);
std::unique_ptr<Workload> gemm_workload(GemmKind kind, const Stream& stream,
                                        const Problem& problem);

}  // namespace warpsmith::bench
