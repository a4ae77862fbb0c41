// Times the parser and the emitter.
#pragma once

#include <cstddef>

#include "warpsmith/support/language.hpp"

namespace warpsmith::bench {

struct FrontEndResult {
  Language language;
  std::size_t bytes = 0;
  double megabytes_per_second = 0;  ///< To parse and emit: the median of five runs, on one core.
  double peak_memory_ratio = 0;     ///< Peak memory, including input and output, over input size.
};

/// Measures on the GEMM and RMSNorm kernels, repeated to a length of about `bytes`.
FrontEndResult measure_front_end(Language language, std::size_t bytes);

}  // namespace warpsmith::bench
