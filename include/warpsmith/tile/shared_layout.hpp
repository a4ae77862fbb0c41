// A matrix in shared memory as TMA writes it and wgmma reads it. The addresses, the boxes and the
// descriptors are all derived from this one value, so they cannot disagree.
#pragma once

#include <cstdint>
#include <string>

#include "warpsmith/ptx/hopper.hpp"
#include "warpsmith/support/signature.hpp"
#include "warpsmith/tile/fragment.hpp"

namespace warpsmith::tile {

/// The matrix is split into vertical strips, called panels. Each is as wide as the swizzle's span,
/// or 16 bytes without a swizzle. The panels are stored one after another, and each is one TMA box.
class SharedLayout {
 public:
  SharedLayout(Type dtype, Shape shape, Swizzle swizzle, Location where = Location::here());

  Type dtype() const { return dtype_; }
  Shape shape() const { return shape_; }
  Swizzle swizzle() const { return swizzle_; }
  std::uint32_t bytes() const;
  /// The hardware swizzles the absolute address, so the matrix must start where the pattern starts.
  std::uint32_t alignment() const;

  /// Maps (row, column) to an offset in elements.
  Layout layout() const;

  Shape box() const;
  /// Describes the tensor map parameter for a tensor whose last two dimensions are the matrix.
  pass::Map map(std::string tensor, int rank = 2) const;

  /// The descriptor fields of a wgmma operand. K runs along each row for `k_major`, and down each
  /// column for `mn_major`.
  ptx::MatrixLayout k_major() const;
  ptx::MatrixLayout mn_major() const;

  friend bool operator==(const SharedLayout&, const SharedLayout&) = default;

 private:
  int span() const;

  Type dtype_;
  Shape shape_;
  Swizzle swizzle_;
};

/// Returns how many passes over shared memory's 32 banks the slowest request needs, in a copy
/// between `fragment` and `matrix` that moves `run` elements per access. 1 means no conflict. A
/// request covers 32 consecutive lanes, or fewer if they already move 128 bytes.
int bank_conflicts(const Fragment& fragment, int run, const Layout& matrix, Type dtype);

}  // namespace warpsmith::tile
