// Pointers, tensors and tiles. They describe where elements are, and never emit an instruction.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/tile/shared_layout.hpp"

namespace warpsmith::tile {

/// Points into global memory with a u64 address, or into shared memory with a u32 address.
struct Pointer {
  Expr address;
  Type type;
  Space space = Space::global;
  std::int64_t offset = 0;  ///< In bytes. It becomes the instruction's immediate offset if it fits.
};

/// Advances by elements. For global memory, the index is computed in 64 bits, as by `widen`.
Pointer operator+(const Pointer& pointer, const Expr& index);

/// A matrix of a fixed shape: in memory, or in the registers of a group of threads.
struct Tile {
  struct Stage {
    Pointer first;
    Expr index;
  };

  /// In each array, element 0 applies to the row index and element 1 to the column index.
  struct Memory {
    Pointer base;
    std::array<Expr, 2> strides = {0, 0};
    std::optional<Layout> layout = {};  ///< If set, it is used instead of the strides.
    std::array<Expr, 2> origin = {0, 0};
    std::array<std::optional<Expr>, 2> ends = {};  ///< The tensor's sizes, for bounds checks.
    /// The widest vector access along each axis, in elements: each group of this many is
    /// contiguous, and aligned to the group's size.
    std::array<int, 2> runs = {1, 1};
    /// Whether the tensor may end in the middle of such a group, which rules out vector accesses.
    bool may_end_mid_vector = false;
    std::uint32_t stage_bytes = 0;
    int stages = 1;
    std::optional<SharedLayout> panels = {};
    bool is_transposed = false;       ///< Relative to `panels`.
    std::optional<Stage> stage = {};  ///< Which stage `base` is, if it came from `stage()`.
    std::optional<ptx::MatrixDescriptor> descriptor = {};  ///< Of stage 0, from `mma_operand`.
  };

  // These need a tile in memory.

  /// Divides this tile into a grid of tiles of shape `part`, and returns the tile in row `down` and
  /// column `across` of that grid.
  Tile tile(Shape part, const Expr& down, const Expr& across,
            Location where = Location::here()) const;
  /// Returns one of the pipeline stages that `Builder::shared` allocated.
  Tile stage(const Expr& index, Location where = Location::here()) const;
  Pointer at(const Expr& row, const Expr& column, Location where = Location::here()) const;
  /// `contains` tests whether one element is within the tensor, and `is_whole` whether all are.
  Expr contains(const Expr& row, const Expr& column) const;
  Expr is_whole() const;
  /// Returns this tile without bounds checks. Use it only where `is_whole()` is true.
  Tile whole() const;

  // This works on both kinds of tile.

  Tile transposed() const;

  // This needs a tile in registers.

  /// Returns the current thread's value with this index.
  Expr element(int value, Location where = Location::here()) const;

  Type dtype;
  Shape shape;
  std::optional<Memory> memory = {};
  std::optional<Fragment> fragment = {};
  Regs regs = {};  ///< Elements narrower than 32 bits are packed into b32 registers.
};

/// A tensor in global memory, whose sizes are known only when the kernel runs.
struct View {
  Pointer at(const std::vector<Expr>& coordinates, Location where = Location::here()) const;
  /// Indexes the first dimension, and returns a view of the remaining dimensions.
  View operator[](const Expr& index) const;
  /// Returns `size` elements of one dimension from `start` on, clipped to the end of the tensor.
  /// Accesses stay vectorized only if `start` and `size` are provably multiples of the access
  /// width, as `x * 8` is. A tensor of rank 1 may end anywhere, so its slices are vectorized only
  /// through `Tile::whole`.
  View slice(int dimension, const Expr& start, const Expr& size,
             Location where = Location::here()) const;
  /// Adds a first dimension of size `count`, along which the tensor repeats.
  View broadcast(const Expr& count) const;
  /// Like `Tile::tile`, for a matrix, or for a vector as one row. The tile may extend past the
  /// tensor.
  Tile tile(Shape part, const Expr& down, const Expr& across,
            Location where = Location::here()) const;

  Pointer base;
  std::vector<Expr> sizes;         ///< u32
  std::vector<Expr> strides;       ///< s64, in elements
  int run = 1;                     ///< Like `Tile::Memory::runs`, for a dimension of stride 1.
  bool may_end_mid_vector = true;  ///< Like the field of `Tile::Memory`.
  std::string name = {};           ///< In the signature. It is empty unless this is a whole tensor.
};

}  // namespace warpsmith::tile
