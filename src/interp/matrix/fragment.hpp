// How a warp's registers hold a matrix for `mma`, `wgmma` and `wmma`.
#pragma once

#include <vector>

#include "interp/machine/warp.hpp"
#include "interp/matrix/tensor_core.hpp"

namespace warpsmith::interp {

struct Cell {
  unsigned row;
  unsigned column;
};

/// Lane 4g + q holds parts of the rows g, g + 8 and so on. B is treated as its transpose, N x K.
struct Fragment {
  Element element = Element::f32;
  unsigned rows = 0;
  unsigned columns = 0;
  bool is_accumulator = false;
  std::vector<Slot> registers = {};

  /// The number of elements in a register, and the number of registers that the matrix needs.
  unsigned packed() const { return std::max(32 / bits_of(element), 1U); }
  unsigned least_registers() const { return rows * columns / warp_size / packed(); }

  Cell cell(unsigned lane, unsigned index) const;
  Matrix read(Warp& warp) const;
  void write(Warp& warp, Matrix& matrix) const;
};

/// Sets `d` to `c` plus the product of `a` (M x K) and `b` (K x N). A null `c` counts as zero.
void multiply_add(const Arithmetic& arithmetic, bool like_hardware, const Matrix& a,
                  const Matrix& b, Warp& warp, const Fragment* c, const Fragment& d);

}  // namespace warpsmith::interp
