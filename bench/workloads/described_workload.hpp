// A workload for any described kernel. It makes random inputs from the description, so all that a
// reference adds is a check of the outputs.
#pragma once

#include <functional>
#include <vector>

#include "bench/method/catalog.hpp"
#include "bench/workloads/host_data.hpp"

namespace warpsmith::bench {

/// Packed tensors, in the description's order.
using HostArrays = std::vector<HostArray>;

/// Receives the kernel's inputs as they were before the launch, and its outputs after it. Throws a
/// mismatch, as `expect_element` does, if the outputs are wrong.
using OutputCheck =
    std::function<void(const Problem& problem, const HostArrays& read, const HostArrays& written)>;

/// With `copy_baseline`, the baseline is a device copy that moves as many bytes.
NewWorkload checked_by(OutputCheck check, std::string_view baseline = no_baseline);

/// For a kernel whose one output is this function of the same elements of its two inputs.
NewWorkload elementwise(double (*function)(double, double));

}  // namespace warpsmith::bench
