// One warp's share of a wgmma: 16 rows of D = A * B + D, over 16 elements of K.
#pragma once

#include <cstdint>
#include <span>

#include "interp/machine.hpp"

namespace warpsmith::interp {

struct MatrixSource {
  std::uint64_t descriptor = 0;
  bool is_mn_major = false;
  bool is_negated = false;
};

struct WarpProduct {
  Site site;
  Type input_type;  ///< f16 or bf16.
  std::span<const Slot> accumulator;
  std::span<const Slot> a_registers;  ///< Empty if A is in shared memory.
  MatrixSource a;
  MatrixSource b;
  bool accumulates;
};

/// Reads the operands as they are now. Sums exactly enough that the result is rounded only once.
void multiply(Cluster& cluster, const WarpProduct& product);

}  // namespace warpsmith::interp
