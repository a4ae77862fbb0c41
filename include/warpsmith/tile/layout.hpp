// A layout is a function from coordinates to offsets, given by sizes and strides.
//
//   Layout({4, 8}, {8, 1}).at({2, 3})        19
//   divide(Layout::row_major({4, 8}), {2, 4})  (row, column, tile row, tile column)
//
// An operation whose result cannot be expressed as a layout throws an `Error` that says why.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith::tile {

/// A coordinate is split into mixed-radix digits, called modes. Each digit is below `size`, and is
/// multiplied by `stride` to give its part of the offset.
struct Mode {
  int size = 1;
  int stride = 0;

  friend bool operator==(const Mode&, const Mode&) = default;
};

/// The modes of one dimension, least significant first.
using Modes = std::vector<Mode>;

/// A swizzle, which XORs `bits` bits of an offset, starting at bit `base`, with the bits that are
/// `shift` positions higher.
struct Xor {
  int bits = 0;
  int base = 0;
  int shift = 0;

  friend bool operator==(const Xor&, const Xor&) = default;
};

class Layout {
 public:
  Layout(const std::vector<int>& shape, const std::vector<int>& strides,
         Location where = Location::here());
  static Layout of(std::vector<Modes> dimensions, Location where = Location::here());
  static Layout row_major(const std::vector<int>& shape, Location where = Location::here());

  /// The swizzle is applied last, to the offset that the strides produce.
  Layout swizzled(Xor swizzle, Location where = Location::here()) const;

  int rank() const { return static_cast<int>(dimensions_.size()); }
  const Modes& modes(int dimension) const { return dimensions_.at(dimension); }
  const Xor& swizzle() const { return swizzle_; }
  int size() const;
  int size(int dimension) const;
  /// An exclusive upper bound on the offsets, which is the number of elements to allocate.
  int cosize() const;

  /// Returns the offset of a flat index, in which the first dimension varies fastest.
  int operator()(int index, Location where = Location::here()) const;
  int at(const std::vector<int>& coordinates, Location where = Location::here()) const;
  /// Like `at`, but for a kernel to compute. The coordinates must be u32 and within the shape.
  Expr offset(const std::vector<Expr>& coordinates, Location where = Location::here()) const;

  friend bool operator==(const Layout&, const Layout&) = default;

 private:
  Layout() = default;

  std::vector<Modes> dimensions_;
  Xor swizzle_;
};

/// Returns a one-dimensional layout with the fewest modes that gives each flat index the same
/// offset.
Layout coalesce(const Layout& layout);

/// Returns the layout that computes `outer(inner(i))`. It has the shape of `inner`.
Layout compose(const Layout& outer, const Layout& inner, Location where = Location::here());

/// Returns the offsets at which copies of `layout` must start so that together they cover each
/// offset below `size` exactly once.
Layout complement(const Layout& layout, int size, Location where = Location::here());

/// Splits a layout into tiles. The result has twice the rank: first the coordinates within a tile,
/// and then the coordinates of the tile.
Layout divide(const Layout& layout, const std::vector<int>& tile,
              Location where = Location::here());

/// Returns the map from offsets to flat indices. `layout` must produce each offset below its size
/// exactly once.
Layout inverse(const Layout& layout, Location where = Location::here());

/// Formats a layout as "(4,(2,4)):(8,(1,32))", followed by any swizzle as " ^ (3,3,3)".
std::string to_string(const Layout& layout);

}  // namespace warpsmith::tile
