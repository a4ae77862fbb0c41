#include "common/hopper_parts.hpp"

namespace warpsmith::kernels {

// The shuffle shows ptxas that all lanes agree.
Reg uniform_warp_index(ptx::Builder& k) {
  const Reg warp = k.let(ptx::tid.x / 32, "warp");
  k << ptx::shfl.sync.idx.b32(warp, warp, 0, 31, -1);
  return warp;
}

void in_elected_lane(ptx::Builder& k, const ptx::Builder::Body& body) {
  const Reg is_elected = k.reg(pred, "is_elected");
  k << ptx::elect.sync(ptx::pair(ptx::sink, is_elected), -1);
  k.if_(is_elected, body);
}

// The cluster barrier can be relaxed, because `fence.mbarrier_init` already makes the
// initialization visible to the other blocks.
void wait_for_barrier_setup(ptx::Builder& k, bool are_shared) {
  if (are_shared) {
    k << ptx::barrier.cluster.arrive.relaxed();
    k << ptx::barrier.cluster.wait();
  } else {
    k << ptx::bar.sync(0);
  }
}

// Lanes 0 to 15 address the rows of a square's left half, and lanes 16 to 31 those of its right.
Staging::Staging(ptx::Builder& k, const Expr& address, Reg lane)
    : k(k),
      is_leader_(k.let(lane == 0, "is_leader")),
      address_(k.let(address, "staging")),
      squares_(k.regs(u32, squares_in_panel, "square")) {
  const Reg offset = k.let(swizzled(lane % 16 * 128 + lane / 16 * 16, Swizzle::bytes128));
  // Within a row, the swizzle turns an add into an exclusive or.
  for (int square = 0; square < squares_in_panel; ++square) {
    k.set(squares_[square], (offset ^ (square * 32)) + address_);
  }
}

void Staging::wait_until_read(int groups_left) const {
  k.when(is_leader_) << ptx::cp.async.bulk.wait_group.read(groups_left);
}

void Staging::reclaim(int groups_left) const {
  wait_until_read(groups_left);
  k << ptx::bar.warp.sync(-1);
}

void Staging::write_square(int square, Regs pairs) const {
  k << ptx::stmatrix.sync.aligned.m8n8.x4.shared.b16(
      mem(squares_[square % squares_in_panel], square / squares_in_panel * panel_bytes), pairs);
}

// TMA sees ordinary stores only after each writer has fenced.
void Staging::publish() const {
  k << ptx::fence.proxy.async.shared_cta();
  k << ptx::bar.warp.sync(-1);
}

}  // namespace warpsmith::kernels
