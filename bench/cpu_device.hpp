// Times the CPU device, with every check on.
#pragma once

#include <cstdint>
#include <string_view>

#include "catalog.hpp"

namespace warpsmith::bench {

struct CpuDeviceResult {
  std::string_view kernel;
  Shape shape;
  double seconds;       ///< Of one launch: the median of three.
  double shadow_ratio;  ///< What a launch adds to the process, over the bytes of its buffers.
};

/// Each throws if the result is wrong.
CpuDeviceResult gemm_on_cpu_device(std::int64_t size);
CpuDeviceResult vector_add_on_cpu_device(std::uint32_t size);

}  // namespace warpsmith::bench
