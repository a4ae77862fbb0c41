// The reference of rms_norm_quant.
#pragma once

#include "bench/workloads/host_data.hpp"

namespace warpsmith::bench {

/// Throws unless each scale is that of its 128 results of rms_norm, with the default epsilon, and
/// each value is its result divided by the scale and rounded. All four are packed.
void check_quantized_rows(const HostArray& x, const HostArray& weight, const HostArray& y,
                          const HostArray& scales);

}  // namespace warpsmith::bench
