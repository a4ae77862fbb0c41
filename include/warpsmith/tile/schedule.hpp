// Schedules assign the tiles of an output to the blocks of a grid. Each sets the kernel's grid and
// reads its cluster size, so declare any multicast first.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "warpsmith/tile/tma.hpp"

namespace warpsmith::tile {

/// The sizes of an output, as expressions of the signature's symbols.
struct OutputSizes {
  Expr rows;
  Expr columns;
  std::optional<Expr> batches = {};  ///< The number of matrices, or of groups.
  /// If set, the rows are divided into `batches` groups, each with tiles of its own. This s32
  /// tensor holds the row at which each group ends.
  std::string group_ends = {};
};

struct ScheduleOptions {
  /// How a cluster's tiles are arranged, with ranks counting down the columns. By default they form
  /// one column, so the blocks share their tile of B. If the cluster has more blocks than this,
  /// several get the same tile.
  std::optional<Shape> cluster = {};
  /// Tiles are numbered down the columns of one stripe of this many rows, and then back along the
  /// next. Tiles that run at the same time therefore find their operands in L2.
  int stripe_rows = 2048;
  /// If not, the grid has a cluster for each tile.
  bool is_persistent = true;
};

/// Where a block's tile lies. In a cluster, it may lie entirely outside the output.
struct Corner {
  Reg row;
  Reg column;
  Reg row_end;     ///< The end of the matrix, or of the group.
  Expr batch = 0;  ///< The index of the matrix, or of the group.
};

struct ScheduledTile {
  /// Emits two divisions. A consumer can hide them by calling it while its last `mma` runs.
  std::function<Corner()> corner;
};

/// The tile numbers `first`, `first + step` and so on. By default they end with the last tile.
struct TileRange {
  Expr first;
  Expr step;
  std::optional<Expr> end = {};
};

/// A persistent grid: as few clusters as can finish in the least number of waves, each of which
/// takes every n-th tile. The constructors emit only the loads of sizes that are not yet loaded.
class TileSchedule {
 public:
  using Body = std::function<void(const ScheduledTile&)>;

  /// The output is a matrix, or a batch of matrices.
  TileSchedule(Builder& k, const WholeTensor& output, Shape tile,
               const ScheduleOptions& options = {}, Location where = Location::here());
  TileSchedule(Builder& k, const OutputSizes& sizes, Shape tile,
               const ScheduleOptions& options = {}, Location where = Location::here());

  /// Emits a loop over this cluster's tiles. Every role that runs it sees the same tiles.
  void for_each_tile(const Body& body, Location where = Location::here()) const;

  // For kernels that divide the tiles in a way of their own

  /// The number of clusters' tiles, for the host and in the kernel. With groups, the host has an
  /// upper bound and the kernel has none.
  const Expr& host_count() const { return host_count_; }
  Expr count() const;
  /// The tiles that `for_each_tile` visits by default.
  TileRange own_range() const;
  void for_each_tile(const TileRange& range, const Body& body,
                     Location where = Location::here()) const;
  /// The tile with this number, in an output without groups.
  ScheduledTile tile(const Expr& number, Location where = Location::here()) const;

 private:
  Shape span() const;
  Corner place(const Expr& number, const Expr& tiles_down, Location where) const;
  void for_each_tile_of_groups(const TileRange& range, const Body& body, Location where) const;
  void set_grid(const OutputSizes& sizes, bool is_persistent, Location where);

  Builder* k_;
  Shape tile_;
  int cluster_blocks_;
  Shape cluster_;
  int stripe_rows_;
  Expr host_count_ = 0;
  Expr rows_ = 0;
  Expr columns_ = 0;
  std::optional<Expr> batches_;
  std::optional<Reg> group_ends_;
};

struct StreamKOptions {
  /// The size of the grid, by default the multiprocessors of the target's typical GPU. Any number
  /// is right, but the best is what the GPU runs at once.
  std::optional<int> blocks = {};
  std::optional<Shape> cluster = {};  ///< As in `ScheduleOptions`.
};

/// Some consecutive slices of one tile's sum.
struct Segment {
  std::function<Corner()> corner;
  Reg first_slice;
  Reg slices;
};

/// Stream-K. If the tiles do not fill a whole number of waves, the slices of the last two waves'
/// tiles are divided evenly among all blocks. Partial sums are added in a fixed order.
///
/// They pass through global memory, so `tile::build` returns a program that takes a workspace after
/// its other tensors, and that first launches a small kernel to clear the flags in it.
class StreamKSchedule {
 public:
  /// `slices` is the length of a whole tile's main loop, as an expression of symbols.
  StreamKSchedule(Builder& k, const WholeTensor& output, Shape tile, const Expr& slices,
                  const StreamKOptions& options = {}, Location where = Location::here());

  void for_each_segment(const std::function<void(const Segment&)>& body,
                        Location where = Location::here()) const;

  /// Every thread that holds some of the tile's sums calls this after a segment's last `mma`. If
  /// the segment ends its tile, it waits for the earlier segments with `ld.acquire`, adds their
  /// sums, and runs `store`. Otherwise it writes the sums, and sets a flag with `st.release`.
  void finish(const Segment& segment, const Tile& sums, const Builder::Body& store,
              Location where = Location::here()) const;

 private:
  void send(const Tile& sums, Location where) const;
  void receive(const Tile& sums, const Expr& block, Location where) const;
  Pointer sums_of(const Expr& block) const;
  Pointer flag_of(const Expr& block) const;

  Builder* k_;
  Shape tile_;
  TileSchedule tiles_;
  int cluster_blocks_;
  Expr slices_ = 0;
  Expr whole_tiles_ = 0;
  Expr divided_slices_ = 0;  // Those of all the other tiles.
  Expr share_ = 0;           // How many of those each cluster takes.
  std::optional<View> partial_sums_;
  std::optional<View> flags_;
};

}  // namespace warpsmith::tile
