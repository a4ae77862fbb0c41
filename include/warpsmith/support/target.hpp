// The GPU architectures that Warpsmith knows, and their limits. The table is spec/targets.json.
//
//   const Target ampere("sm_80");
//   const std::uint32_t most = ampere.limits().block_shared_bytes;  // 163 KiB
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

enum class GpuVendor : std::uint8_t { nvidia, amd };

/// A version of the PTX ISA, such as `{8, 7}`.
struct PtxVersion {
  int major = 1;
  int minor = 0;

  friend constexpr auto operator<=>(const PtxVersion&, const PtxVersion&) = default;
};

std::string to_string(PtxVersion version);

/// On AMD, a block is a workgroup, a multiprocessor is a compute unit, and shared memory is the
/// LDS.
struct TargetLimits {
  // The cards of one architecture differ in size, so these describe a typical one.
  std::string_view card;
  int multiprocessors;
  std::uint64_t l2_bytes;
  std::uint64_t infinity_cache_bytes;  ///< The cache behind an AMD GPU's L2, or 0.

  // The limits of one block or cluster.
  std::uint32_t block_shared_bytes;    ///< Static and dynamic together.
  std::uint32_t static_shared_bytes;   ///< What a kernel may declare with a fixed size.
  std::uint32_t cluster_blocks;        ///< 1 if the architecture has no clusters.
  std::uint32_t large_cluster_blocks;  ///< For a kernel that opts in to a non-portable size.

  // The resources that the resident blocks of one multiprocessor share.
  std::uint32_t shared_bytes;
  std::uint32_t reserved_shared_bytes;  ///< Shared memory that the driver takes for each block.
  std::uint32_t resident_threads;
  std::uint32_t resident_blocks;
  std::uint32_t registers;  ///< The number of 32-bit registers.

  std::uint64_t last_cache_bytes() const {
    return infinity_cache_bytes != 0 ? infinity_cache_bytes : l2_bytes;
  }
};

/// An architecture, such as "sm_90a" or "gfx942". It is small, so pass it by value.
class Target {
 public:
  /// Throws for a name that is not in the table. AMD's features, as in "gfx942:xnack-", are
  /// ignored.
  explicit Target(std::string_view name, Location where = Location::here());
  /// Also throws for a target of the other vendor.
  Target(GpuVendor vendor, std::string_view name, Location where = Location::here());

  static std::optional<Target> find(std::string_view name);
  /// The vendor's targets, oldest first.
  static std::vector<Target> all(GpuVendor vendor);

  std::string_view name() const;
  GpuVendor vendor() const;
  bool is_amd() const { return vendor() == GpuVendor::amd; }
  int lanes() const;  ///< The size of a warp or a wavefront.
  const TargetLimits& limits() const;

  int sm() const;                    ///< 90 for both sm_90 and sm_90a, and 0 on AMD.
  PtxVersion first_version() const;  ///< The oldest PTX with this target, or 0.0 on AMD.
  bool has_fnuz_floats() const;      ///< Whether its fp8 instructions use the fnuz formats.

  /// The target's row in the table, which may change from one release to the next.
  std::size_t index() const { return index_; }

  friend bool operator==(Target, Target) = default;

 private:
  explicit Target(std::size_t index) : index_(index) {}

  std::size_t index_;
};

/// Infers the vendor from the name's prefix, even if the target is not in the table.
std::optional<GpuVendor> vendor_of(std::string_view target_name);

/// Lists the vendor's targets for a message, as in "gfx908, gfx90a, ... or gfx950".
std::string target_names(GpuVendor vendor);

}  // namespace warpsmith
