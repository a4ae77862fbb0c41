// Converts floats to doubles and back, according to the wave's MODE register.
#pragma once

#include <cstdint>

#include "interp/amdgcn/wave.hpp"
#include "interp/float_writer.hpp"

namespace warpsmith::interp::gcn {

/// While this object lives, the host uses the wave's rounding mode for results of `type`.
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

/// Converts each value from `type` to the bits of a double.
void widen(Lanes& values, Type type, std::uint32_t mode);

struct Narrowing {
  /// Converts each double to the bits of `type`. A `HostRounding` must be in effect.
  void apply(Lanes& values, std::uint32_t mode) const;

  Type type;
  double factor = 1;  ///< The output modifier, such as `mul:2`.
  bool clamps = false;
};

}  // namespace warpsmith::interp::gcn
