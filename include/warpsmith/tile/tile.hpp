// Pointers, tensors and tiles. They describe where elements are, and never emit an instruction.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "warpsmith/tile/shared_layout.hpp"

namespace warpsmith::tile {

/// Into global memory with a u64 address, or into shared memory with a u32 one.
struct Pointer {
  Expr address;
  Type type;
  Space space = Space::global;
  std::int64_t offset = 0;  ///< In bytes. It becomes the instruction's own offset if it fits.
};

/// Steps by elements. For global memory, the index is computed in 64 bits, as by `widen`.
Pointer operator+(const Pointer& pointer, const Expr& index);

/// A matrix of a fixed shape: in memory, or in the registers of a group of threads.
struct Tile {
  /// Each pair is for the rows and for the columns.
  struct Memory {
    Pointer base;
    std::array<Expr, 2> strides = {0, 0};
    std::optional<Layout> layout = {};  ///< In place of the strides.
    std::array<Expr, 2> origin = {0, 0};
    std::array<std::optional<Expr>, 2> ends = {};  ///< From these on, there are no elements.
    /// So many elements lie together at an address that is a multiple of their size.
    std::array<int, 2> runs = {1, 1};
    bool may_end_in_a_run = false;
    std::uint32_t stage_bytes = 0;
    std::optional<SharedLayout> panels = {};
    bool is_transposed = false;  ///< Against `panels`.
  };

  // Of a tile in memory

  /// Of the parts of this shape that it divides into, the one so many down and so many across.
  Tile tile(Shape part, const Expr& down, const Expr& across,
            Location where = Location::here()) const;
  /// Of several that `Builder::shared` has made.
  Tile stage(const Expr& index, Location where = Location::here()) const;
  Pointer at(const Expr& row, const Expr& column, Location where = Location::here()) const;
  /// Whether an element is within its tensor, and whether they all are.
  Expr contains(const Expr& row, const Expr& column) const;
  Expr is_whole() const;
  /// For where `is_whole()` holds: it is copied with no guards.
  Tile whole() const;

  // Of either kind

  Tile transposed() const;

  // Of a tile in registers

  /// The thread's value of this number.
  Expr element(int value, Location where = Location::here()) const;

  Type dtype;
  Shape shape;
  std::optional<Memory> memory = {};
  std::optional<Fragment> fragment = {};
  Regs regs = {};  ///< Elements of under 32 bits are packed into b32 registers.
};

/// A tensor in global memory, whose sizes are known only when the kernel runs.
struct View {
  Pointer at(const std::vector<Expr>& coordinates, Location where = Location::here()) const;
  /// Without its first dimension.
  View operator[](const Expr& index) const;
  /// `size` elements of one dimension, from `start` on, or as many of them as there are. Accesses
  /// stay wide as far as both are plainly multiples of their width, as `x * 8` is; a vector must
  /// then not end within one of them.
  View slice(int dimension, const Expr& start, const Expr& size,
             Location where = Location::here()) const;
  /// With a new first dimension, along which it repeats.
  View broadcast(const Expr& count) const;
  /// As `Tile::tile`, of a matrix, or of a vector as one row. It may reach beyond the tensor.
  Tile tile(Shape part, const Expr& down, const Expr& across,
            Location where = Location::here()) const;

  Pointer base;
  std::vector<Expr> sizes;    ///< u32
  std::vector<Expr> strides;  ///< s64, in elements
  int run = 1;                ///< As in `Tile::Memory`, along a dimension of stride 1.
  bool may_end_in_a_run = true;
};

}  // namespace warpsmith::tile
