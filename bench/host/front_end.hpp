// Times the parser and the emitter.
#pragma once

#include <cstddef>

namespace warpsmith::bench {

struct FrontEndResult {
  std::size_t bytes;
  double megabytes_per_second;  ///< To parse and emit: the median of five runs, on one core.
  double peak_memory_ratio;     ///< To the input, which is counted, as is the output.
};

/// On the GEMM and RMSNorm, repeated until they are about this long.
FrontEndResult measure_front_end(std::size_t bytes);

}  // namespace warpsmith::bench
