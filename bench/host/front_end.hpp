// Times the parser and the emitter.
#pragma once

#include <cstddef>

namespace warpsmith::bench {

struct FrontEndResult {
  std::size_t bytes;
  double megabytes_per_second;  ///< To parse and emit: the median of five runs, on one core.
  double peak_memory_ratio;     ///< Peak memory, including input and output, over input size.
};

/// Measures on the GEMM and RMSNorm kernels, repeated to a length of about `bytes`.
FrontEndResult measure_front_end(std::size_t bytes);

}  // namespace warpsmith::bench
