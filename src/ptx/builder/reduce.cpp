#include "warpsmith/ptx/reduce.hpp"

#include <fmt/core.h>

namespace warpsmith::ptx {
namespace {

constexpr std::uint32_t warp_size = 32;

Expr combine(Reduction reduction, Reg a, Reg b) {
  if (reduction == Reduction::sum) {
    return a + b;
  }
  return reduction == Reduction::min ? warpsmith::min(a, b) : warpsmith::max(a, b);
}

}  // namespace

void warp_reduce(Builder& k, Reg value, Reduction reduction, Location where) {
  const Builder::OnBehalfOf scope(k, where);
  const Reg other = k.reg(value.type);
  for (std::uint32_t distance = warp_size / 2; distance > 0; distance /= 2) {
    k << shfl.sync.bfly.b32(other, value, distance, warp_size - 1, -1);
    k.set(value, combine(reduction, value, other));
  }
}

void block_reduce(Builder& k, Reg value, Reduction reduction, std::uint32_t threads,
                  Location where) {
  const Builder::OnBehalfOf scope(k, where);
  const std::uint32_t warps = threads / warp_size;
  if (threads % warp_size != 0 || warps < 1 || warps > warp_size) {
    throw Error(
        "operand",
        fmt::format("block_reduce needs a multiple of 32 threads, up to 1024, not {}", threads),
        scope.caller());
  }
  warp_reduce(k, value, reduction);
  if (warps == 1) {
    return;
  }
  const Variable partials = k.shared(warps * 4, 4, "partials");
  const Reg lane = k.let(tid.x % warp_size);
  const Reg own_slot = k.let(tid.x / warp_size * 4 + partials);
  k.when(lane == 0) << st.shared.b32(mem(own_slot), value);
  k << bar.sync(0);

  // A lane with no slot to read keeps its warp's result, which cannot change a min or a max.
  if (reduction == Reduction::sum) {
    k.set(value, 0);
  }
  const Reg slot = k.let(lane * 4 + partials);
  k.when(lane < warps) << ld.shared.b32(value, mem(slot));
  warp_reduce(k, value, reduction);
}

}  // namespace warpsmith::ptx
