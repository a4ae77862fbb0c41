#pragma once

#include <array>

#include "warpsmith/support/expr.hpp"

namespace warpsmith::kernels {

/// A grid for up to 2^31 blocks, in which block (x, y) has the index `y * grid[0] + x`. The last
/// few indices may exceed the count. One axis is not enough: y and z are limited to 65,535, and an
/// AMD GPU counts the threads along x in 32 bits.
inline std::array<Expr, 3> folded_grid(const Expr& blocks) {
  const Expr folds = ceil_div(blocks, 65535);
  return {ceil_div(blocks, max(folds, 1)), folds, 1};
}

}  // namespace warpsmith::kernels
