// A matrix in shared memory as TMA writes it and wgmma reads it. The addresses, the boxes and the
// descriptors all follow from this one value, so they cannot disagree.
#pragma once

#include <cstdint>
#include <string>

#include "warpsmith/ptx/hopper.hpp"
#include "warpsmith/support/signature.hpp"
#include "warpsmith/tile/fragment.hpp"

namespace warpsmith::tile {

/// The matrix is cut into panels, each as wide as the swizzle's span, or 16 bytes with none. The
/// panels lie one after another, and each is one TMA box.
class SharedLayout {
 public:
  SharedLayout(Type dtype, Shape shape, Swizzle swizzle, Location where = Location::here());

  Type dtype() const { return dtype_; }
  Shape shape() const { return shape_; }
  Swizzle swizzle() const { return swizzle_; }
  std::uint32_t bytes() const;
  /// A swizzle follows the absolute address, so the matrix must start where the pattern does.
  std::uint32_t alignment() const;

  /// From (row, column) to elements.
  Layout layout() const;

  Shape box() const;
  /// The parameter for a tensor of this rank, whose last two dimensions are the matrix.
  pass::Map map(std::string tensor, int rank = 2) const;

  /// For a wgmma operand whose K runs along the rows, or down the columns.
  ptx::MatrixLayout k_major() const;
  ptx::MatrixLayout mn_major() const;

  /// Where a box or a descriptor starts, in bytes. The row is a multiple of 8.
  std::uint32_t start_of(Cell cell, Location where = Location::here()) const;

 private:
  int span() const;

  Type dtype_;
  Shape shape_;
  Swizzle swizzle_;
};

/// The passes that shared memory's 32 banks need for the slowest request of a copy between a
/// fragment and a matrix, `run` elements at a time. 1 means no conflict. A request is the next
/// 32 lanes, or as many as move 128 bytes.
int bank_conflicts(const Fragment& fragment, int run, const Layout& matrix, Type dtype);

}  // namespace warpsmith::tile
