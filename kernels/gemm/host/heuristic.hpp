// Which configurations serve a GEMM, and which of them is the default.
#pragma once

#include "gemm/host/cost_model.hpp"

namespace warpsmith::kernels::gemms {

bool serves(const GemmConfig& config, const Work& work);

/// Picks the best estimate among the configurations that were measured fastest on an H100. All
/// others are considered only if that one underuses the GPU, or if the sums are promoted.
GemmConfig default_config(const Work& work);

/// The default, the same without a dependent launch, the best of each other kind, and then the
/// rest by their estimates.
std::vector<GemmConfig> rank_configs(const Work& work);

}  // namespace warpsmith::kernels::gemms
