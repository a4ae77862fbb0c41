// Floats to doubles and back, as the wave's MODE register says.
#pragma once

#include <cstdint>

#include "interp/amdgcn/wave.hpp"
#include "interp/float_writer.hpp"

namespace warpsmith::interp::gcn {

/// While it lives, the host rounds as the wave does for results of that type.
class HostRounding {
 public:
  HostRounding(std::uint32_t mode, Type type);
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding();

 private:
  bool is_directed_;
};

/// The bits of MODE that keep subnormal f32 numbers.
inline constexpr std::uint32_t keeps_f32_subnormals = 0x30;

/// Each value becomes the bits of a double.
void widen(Lanes& values, Type type, std::uint32_t mode);

struct Narrowing {
  /// Each double becomes the bits of the type. It needs a `HostRounding`.
  void apply(Lanes& values, std::uint32_t mode) const;

  Type type;
  double factor = 1;  ///< `mul:2` and its like.
  bool clamps = false;
};

}  // namespace warpsmith::interp::gcn
