// Reductions over a team: by shuffles within a warp, through shared memory within a block, and
// through distributed shared memory within a cluster. The order is fixed, and every thread gets
// the same bits.
#pragma once

#include <functional>

#include "rows/variant.hpp"
#include "warpsmith/tile/lowerers.hpp"

namespace warpsmith::kernels::rows {

/// Reduces `value` across lanes with butterfly shuffles at the distances `lanes / 2` down to
/// `nearest`. The whole warp must run it.
void reduce_lanes(ptx::Builder& k, Reg value, const tile::Combine& combine, int lanes,
                  int nearest = 1);

/// It may be used any number of times, also in a loop, if all the block's threads take part.
class TeamReduction {
 public:
  /// Merges the values, in place, within each group of `lanes` neighbouring lanes.
  using Merge = std::function<void(int lanes)>;

  TeamReduction(ptx::Builder& k, const Variant& variant);

  /// Each takes one or two f32 values, and leaves the team's result in them.
  void sum(Regs values) const;
  void merge(Regs values, const Merge& merge_lanes) const;

 private:
  void exchange_between_warps(Regs values, Reg buffer) const;
  void exchange_between_blocks(Regs values, Reg buffer) const;

  ptx::Builder& k;
  int row_threads_;
  int blocks_;
  Variable buffers_;
  Reg turn_;  // The number of reductions done so far.
};

}  // namespace warpsmith::kernels::rows
