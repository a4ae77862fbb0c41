// A stand-in for the CUDA driver and cuBLAS that runs on the CPU device, so that the CUDA path and
// the benchmark are tested with no GPU. It aborts when a caller breaks the documented contract.
#pragma once

#include <functional>

namespace stand_in {

/// Runs `work` now, or records it if the stream is being captured. Time here is only the sum of
/// these costs.
void submit(void* stream, double microseconds, std::function<void()> work);

void require(bool holds, const char* rule);

}  // namespace stand_in
