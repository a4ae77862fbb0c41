// Small pieces that the warp-specialized kernels share.
#pragma once

#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::kernels {

/// The warp's index in its block, in a form that ptxas keeps in uniform registers.
Reg uniform_warp_index(ptx::Builder& k);

/// Runs `body` in one lane of the warp.
void in_elected_lane(ptx::Builder& k, const ptx::Builder::Body& body);

/// Waits until the mbarriers that one thread has initialized are usable by the block, or by the
/// whole cluster if `are_shared`. That thread must have run `fence.mbarrier_init`.
void wait_for_barrier_setup(ptx::Builder& k, bool are_shared);

/// A per-warp buffer in shared memory that stages output for a TMA store. It holds panels of 16
/// rows by 64 columns of a 16-bit type, with the 128-byte swizzle.
class Staging {
 public:
  static constexpr int panel_bytes = 16 * 128;
  static constexpr int squares_in_panel = 4;

  Staging(ptx::Builder& k, const Expr& address, Reg lane);

  /// The lane that is to start the stores.
  Reg is_leader() const { return is_leader_; }
  Address<Reg> panel(int index) const { return mem(address_, index * panel_bytes); }

  /// Makes the leader wait until at most `groups_left` of its store groups are still being read.
  void wait_until_read(int groups_left) const;
  /// Like `wait_until_read`, but the whole warp waits.
  void reclaim(int groups_left) const;

  /// Writes 16 rows by 16 columns, from four registers in each lane. Squares count across panels.
  void write_square(int square, Regs pairs) const;
  /// Lets TMA see what the warp has written.
  void publish() const;

 private:
  ptx::Builder& k;
  Reg is_leader_;
  Reg address_;
  Regs squares_;  // This lane's address in each square of the first panel.
};

}  // namespace warpsmith::kernels
