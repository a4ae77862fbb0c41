// An accumulator in memory, as `tcgen05.mma` has it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "interp/matrix/tensor_core.hpp"

namespace warpsmith::interp {

/// Each element is in the low bits of its own 32-bit cell.
struct CellRows {
  std::uint32_t& at(unsigned row, unsigned column) const { return first[row * pitch + column]; }

  std::uint32_t* first;
  std::size_t pitch;
};

/// Sets `d` to `weight * d` plus the product of `a` (M x K) and `b` (K x N). A weight of 0 ignores
/// `d`, even if it is not a number. M must be a multiple of 16, and N of 8.
void multiply_add(const Arithmetic& arithmetic, bool like_hardware, const Matrix& a,
                  const Matrix& b, double weight, CellRows d);

}  // namespace warpsmith::interp
