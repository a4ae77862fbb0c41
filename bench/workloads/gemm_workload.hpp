// One workload for every kind of GEMM.
#pragma once

#include "bench/workloads/gemm_inputs.hpp"

namespace warpsmith::bench {

NewWorkload gemm_workload(GemmKind kind);

}  // namespace warpsmith::bench
