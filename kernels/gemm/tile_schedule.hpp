#pragma once

#include <optional>

#include "gemm/variant.hpp"

namespace warpsmith::kernels::gemms {

/// Where a tile of the output lies.
struct Tile {
  Reg row;
  Reg column;
  Reg row_end;               ///< The end row of the matrix, or of the group.
  std::optional<Reg> batch;  ///< The index of the batch or group.
};

/// Assigns the output tiles to the clusters of the grid.
///
/// Tiles are numbered down the columns of one stripe of rows, then back along the next stripe.
/// Tiles that run at the same time therefore share rows of A and B, and find them in L2.
class TileSchedule {
 public:
  TileSchedule(ptx::Builder& k, const Variant& variant);

  /// This block's index in its cluster.
  Reg rank() const { return rank_; }
  /// This block's position in its cluster, if the cluster's blocks have different tiles.
  Expr place_down() const { return rank_ % variant_.config.multicast; }
  Expr place_across() const { return rank_ / variant_.config.multicast; }
  /// The width of the output.
  Reg columns() const { return columns_; }

  /// Emits a loop over this block's whole tiles. A thread may run only one such loop.
  void for_each_tile(const ptx::Builder::Body& body) const;
  /// Like `for_each_tile`, but visits every second tile, starting at `first` (0 or 1).
  void for_every_other_tile(Reg first, const ptx::Builder::Body& body) const;

  /// Runs `body` if this block's cluster has a tile to split, which comes after all whole ones.
  void with_split_tile(
      const ptx::Builder::Body& body, const ptx::Builder::Body& otherwise = [] {}) const;

  /// Emits the arithmetic for the current tile.
  Tile tile() const;

 private:
  // A thread's progress through the groups.
  struct Groups {
    Reg offsets;
    Reg entered;
    Reg first_row;
    Reg end_row;
    Reg first_tile;
  };

  void set_aside_last_wave();
  void enter_group_of_tile(const Groups& groups) const;
  Tile place(Reg index) const;

  ptx::Builder& k;
  const Variant& variant_;
  int cluster_rows_;
  int cluster_columns_;
  Reg rows_;
  Reg columns_;
  Reg rank_;
  Reg tile_;
  Reg step_;
  Reg tiles_down_;
  Reg tiles_across_;
  Reg end_tile_;                    // The end of the whole tiles, or of the current group's.
  std::optional<Reg> split_tiles_;  // The number of split tiles in the last wave.
  std::optional<Reg> batches_;
  std::optional<Groups> groups_;
};

}  // namespace warpsmith::kernels::gemms
