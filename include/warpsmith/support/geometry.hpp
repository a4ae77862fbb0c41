#pragma once

#include <cstdint>
#include <string>

namespace warpsmith {

struct Dim3 {
  std::uint32_t x = 1;
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  constexpr std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  friend constexpr bool operator==(const Dim3&, const Dim3&) = default;
};

std::string to_string(const Dim3& dim);

/// The shape of one launch.
struct LaunchConfig {
  Dim3 grid = {};  ///< In blocks, whatever the cluster size.
  Dim3 block = {};
  Dim3 cluster = {};
  std::uint32_t shared_bytes = 0;  ///< Dynamic shared memory.

  /// Lets the kernel start before the previous one in its stream ends. It must then run
  /// `griddepcontrol.wait` before it touches global memory.
  bool dependent = false;
  /// Makes all blocks run at once, so that they can meet at a grid-wide barrier. The launch is
  /// refused if they do not fit on the device.
  bool cooperative = false;
};

}  // namespace warpsmith
