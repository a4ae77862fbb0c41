// The findings about memory that are not races: accesses out of bounds, and values that nothing
// has written.
#pragma once

#include <optional>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

/// Whether an access to shared memory leaves the array that its address comes from.
inline bool overruns_array(const Access& access) {
  const std::uint64_t start = shared_address(0, access.address);
  return access.array != nullptr && (start < shared_base + access.array->offset ||
                                     start + access.size > shared_base + access.array->end());
}

Finding out_of_bounds(const Cluster& cluster, const Access& access);

/// Reports `access.flaw`. `use` is the step that used the value, if that was a later one.
void report_flaw(Cluster& cluster, const Access& access, std::optional<CodePoint> use = {});

/// Reports each output of the signature that the launch has not written in full.
void check_outputs(Grid& grid);

}  // namespace warpsmith::interp
