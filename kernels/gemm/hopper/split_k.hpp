// Tiles whose sum along K is divided among the blocks of a cluster.
#pragma once

#include "gemm/epilogue/output.hpp"

namespace warpsmith::kernels::gemms {

/// Which tiles the blocks take whole, and which one their cluster splits along K after those.
class TileDivision {
 public:
  TileDivision(tile::Builder& k, const GemmConfig& config, const tile::TileSchedule& schedule)
      : k(k), config_(config), schedule_(schedule) {}

  void for_each_whole_tile(const tile::TileSchedule::Body& body) const;
  void with_split_tile(const tile::TileSchedule::Body& body) const;

 private:
  Reg count_split_tiles() const;

  tile::Builder& k;
  const GemmConfig& config_;
  const tile::TileSchedule& schedule_;
};

/// Adds up the sums of a cluster's blocks through their shared memory, always in the same order, so
/// it needs no workspace. Each block then finishes and stores its own share of the tile's columns.
///
/// All consumer threads must call it. By then, only their own wgmma may still be using `scratch`.
void add_up_and_store(ptx::Builder& k, const Variant& variant, const Output& output,
                      Regs accumulator, const Corner& corner, const Expr& scratch);

/// The block's other threads run this meanwhile, to pass the same cluster barriers.
void attend_exchange(ptx::Builder& k);

}  // namespace warpsmith::kernels::gemms
