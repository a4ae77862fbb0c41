#include "hopper_parts.hpp"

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

}  // namespace warpsmith::kernels
