// A layout is a function from coordinates to offsets, given by sizes and strides.
//
//   Layout({4, 8}, {8, 1}).at({2, 3})        19
//   divide(Layout::row_major({4, 8}), {2, 4})  (row, column, tile row, tile column)
//
// What has no result as a layout throws an `Error` that names the condition.
#pragma once

#include <string>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith::tile {

/// One digit of a coordinate.
struct Mode {
  int size = 1;
  int stride = 0;

  friend bool operator==(const Mode&, const Mode&) = default;
};

/// The digits of one dimension, the fastest first.
using Modes = std::vector<Mode>;

/// A swizzle: `bits` bits of an offset, from bit `base` on, are flipped by those `shift` higher.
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

  /// The swizzle applies last, to the offset.
  Layout swizzled(Xor swizzle, Location where = Location::here()) const;

  int rank() const { return static_cast<int>(dimensions_.size()); }
  const Modes& modes(int dimension) const { return dimensions_.at(dimension); }
  const Xor& swizzle() const { return swizzle_; }
  int size() const;
  int size(int dimension) const;
  /// No offset is this large.
  int cosize() const;

  /// An index runs through all the coordinates, the first dimension fastest.
  int operator()(int index, Location where = Location::here()) const;
  int at(const std::vector<int>& coordinates, Location where = Location::here()) const;
  /// The same in a kernel, for u32 coordinates that are within the shape.
  Expr offset(const std::vector<Expr>& coordinates, Location where = Location::here()) const;

  friend bool operator==(const Layout&, const Layout&) = default;

 private:
  Layout() = default;

  std::vector<Modes> dimensions_;
  Xor swizzle_;
};

/// The same function of the index, in one dimension with the fewest modes.
Layout coalesce(const Layout& layout);

/// `outer(inner(i))`, with the shape of `inner`.
Layout compose(const Layout& outer, const Layout& inner, Location where = Location::here());

/// The offsets at which copies of `layout` must start, to cover 0 to `size` exactly once.
Layout complement(const Layout& layout, int size, Location where = Location::here());

/// Twice as many dimensions: those within a tile, and then those that count tiles.
Layout divide(const Layout& layout, const std::vector<int>& tile,
              Location where = Location::here());

/// From offsets to indices, for a layout that has each offset below its size once.
Layout inverse(const Layout& layout, Location where = Location::here());

/// "(4,(2,4)):(8,(1,32))", and then any swizzle as " ^ (3,3,3)".
std::string to_string(const Layout& layout);

}  // namespace warpsmith::tile
