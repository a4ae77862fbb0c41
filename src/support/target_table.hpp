// The rows that the build generates from spec/targets.json.
#pragma once

#include <span>
#include <string_view>

#include "warpsmith/support/target.hpp"

namespace warpsmith {

struct VendorRow {
  GpuVendor vendor;
  std::string_view prefix;  ///< The prefix of the vendor's target names.
  int lanes;
};

struct TargetRow {
  std::string_view name;
  PtxVersion first_version;
  bool has_fnuz_floats;
  std::uint32_t shared_unit_bytes;  ///< A block's shared memory is allocated in multiples of this.
  std::uint32_t barriers;  ///< The named barriers of a multiprocessor, or 0 if they never run out.
  TargetLimits limits;
};

extern const std::span<const VendorRow> vendor_rows;  ///< In the order of `GpuVendor`.
extern const std::span<const TargetRow> target_rows;

/// The greatest value that a limit has on any of the vendor's targets.
std::uint32_t greatest_limit(GpuVendor vendor, std::uint32_t TargetLimits::* limit);

}  // namespace warpsmith
