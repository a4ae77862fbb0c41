#pragma once

#include <functional>
#include <optional>

#include "variant.hpp"

namespace warpsmith::kernels::gemms {

/// Where a tile of the output lies.
struct Tile {
  Reg row;
  Reg column;
  Reg row_end;               ///< Of the matrix, or of the group.
  std::optional<Reg> batch;  ///< Or the group.
};

/// Deals the tiles of the output to the clusters of the grid.
///
/// Tiles are numbered down the columns of one band of rows, then back along the next band. So the
/// tiles in work at one time share their rows of A and B, and find them in L2.
class TileSchedule {
 public:
  TileSchedule(ptx::Builder& k, Parameters& parameters, const Variant& variant);

  /// This block's index in its cluster.
  Reg rank() const { return rank_; }
  /// The width of the output.
  Reg columns() const { return columns_; }

  /// Emits a loop over this block's tiles. A thread may run only one such loop.
  void for_each_tile(const std::function<void()>& body) const;

  /// Emits the arithmetic for the current tile.
  Tile tile() const;

 private:
  // How far a thread has come among the groups.
  struct Groups {
    Reg offsets;
    Reg entered;
    Reg first_row;
    Reg end_row;
    Reg first_tile;
  };

  void enter_group_of_tile(const Groups& groups) const;
  Tile place(Reg index) const;

  ptx::Builder& k;
  const Variant& variant_;
  int cluster_rows_;
  Reg rows_;
  Reg columns_;
  Reg rank_;
  Reg tile_;
  Reg step_;
  Reg tiles_down_;
  Reg tiles_across_;
  Reg end_tile_;  // Of all, or of the current group.
  std::optional<Reg> batches_;
  std::optional<Groups> groups_;
};

}  // namespace warpsmith::kernels::gemms
