// Tiles whose sum along K is divided among the blocks of a cluster.
#pragma once

#include <functional>

#include "gemm/epilogue/output.hpp"
#include "gemm/tma/operand_ring.hpp"

namespace warpsmith::kernels::gemms {

/// Which tiles the blocks take whole, and which one their cluster splits along K after those.
class TileDivision {
 public:
  using DepthBody = std::function<void(const tile::ScheduledTile&, const Depth&)>;

  TileDivision(tile::Builder& k, const GemmConfig& config, const tile::TileSchedule& schedule)
      : k(k), config_(config), schedule_(schedule) {}

  void for_each_whole_tile(const tile::TileSchedule::Body& body) const;
  void with_split_tile(const tile::TileSchedule::Body& body) const;
  /// This block's slices of the split tile.
  Depth share_of(const Expr& slices) const;
  /// Visits the tiles of both kinds.
  void for_each_tile(const Expr& slices, const DepthBody& body) const;

 private:
  Reg count_split_tiles() const;

  tile::Builder& k;
  const GemmConfig& config_;
  const tile::TileSchedule& schedule_;
};

/// Adds up the sums of a cluster's blocks through their shared memory, always in the same order, so
/// it needs no workspace. Each block then finishes and stores its own share of the tile's columns.
///
/// All threads that hold sums must call it, a warp for each 16 rows. The sums pass through the
/// operands' stages, so by then only those threads' own wgmma may still be using them.
void add_up_and_store(ptx::Builder& k, const Variant& variant, const Output& output,
                      Regs accumulator, const Corner& corner, const OperandRing& operands);

/// The block's other threads run this meanwhile, to pass the same cluster barriers.
void attend_exchange(ptx::Builder& k);

}  // namespace warpsmith::kernels::gemms
