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

/// Gets the tensors that the kernel reads as they were before it, and those that it writes as they
/// are after it. It throws a mismatch unless they are right, as `expect_element` does.
using OutputCheck =
    std::function<void(const Problem& problem, const HostArrays& read, const HostArrays& written)>;

NewWorkload checked_by(OutputCheck check);

/// For a kernel whose one output is this function of the same elements of its two inputs.
NewWorkload elementwise(double (*function)(double, double));

}  // namespace warpsmith::bench
