#pragma once

#include <functional>

#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels {

/// Deals the tiles of an output matrix to the clusters of a persistent grid.
///
/// Tiles are numbered down the columns of one band of rows, then back along the next band. So the
/// tiles in work at one time share their rows of A and B, and find them in L2.
class TileSchedule {
 public:
  struct Shape {
    int tile_rows;
    int tile_columns;
    int cluster_blocks;  ///< Their tiles lie one above the other.
  };

  struct Origin {
    Reg row;
    Reg column;
  };

  TileSchedule(ptx::Builder& k, Reg rows, Reg columns, const Shape& shape);

  /// This block's index in its cluster.
  Reg rank() const { return rank_; }

  /// Emits a loop over this block's tiles. A thread may run only one such loop.
  void for_each_tile(const std::function<void()>& body) const;

  /// Emits the arithmetic for the current tile's first row and column.
  Origin origin() const;

 private:
  ptx::Builder& k;
  Shape shape_;
  Reg rank_;
  Reg tile_;
  Reg step_;
  Reg tiles_down_;
  Reg tiles_across_;
  Reg tile_count_;
};

}  // namespace warpsmith::kernels
