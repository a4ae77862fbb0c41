// What the Tensor Memory Accelerator does with a copy.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "interp/machine.hpp"

namespace warpsmith::interp {

/// The global side of a copy: a box of a tensor, or else `bytes` contiguous bytes at `address`.
struct GlobalSide {
  std::optional<TensorMapSpec> map = {};
  std::array<std::int64_t, TensorMapSpec::max_rank> corner = {};
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
};

/// Reads the tensor map at a generic address, and checks it against the instruction's corner.
GlobalSide locate_box(Cluster& cluster, Site site, std::uint64_t map_address,
                      std::span<const std::int64_t> corner, bool is_store);

/// Each takes a shared address in its full form. A load returns the bytes that it completes.
std::uint32_t copy_to_shared(Cluster& cluster, Site site, const GlobalSide& from, std::uint32_t to);
void copy_to_global(Cluster& cluster, Site site, std::uint32_t from, const GlobalSide& to);

}  // namespace warpsmith::interp
