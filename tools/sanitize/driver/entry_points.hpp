// The calls that find the driver's other calls.
#pragma once

#include <cstdint>

namespace warpsmith::sanitize {

/// The body of cuGetProcAddress. `name` has no suffix, and `version` is like 12060 for CUDA 12.6.
void get_entry_point(const char* name, void** function, int version, std::uint64_t flags,
                     int* status);

/// The body of cuGetExportTable, an undocumented call through which NVIDIA's own runtime and
/// libraries reach the driver. It always fails, with a finding that says what to change.
void get_export_table(const void** table, const void* id);

}  // namespace warpsmith::sanitize
