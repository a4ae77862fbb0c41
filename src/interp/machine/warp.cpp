#include "interp/machine/warp.hpp"

#include <algorithm>

namespace warpsmith::interp {

LaneMask Warp::lanes_where(Predicate predicate) {
  const Row& values = row(predicate.slot);
  LaneMask lanes = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    lanes |= static_cast<LaneMask>(values[lane] & 1U) << lane;
  }
  return predicate.is_negated ? ~lanes : lanes;
}

LaneMask Warp::waiting_on(Wait::On on) const {
  return lanes_with(waiting, [&](unsigned lane) { return waits[lane].on == on; });
}

LaneMask Warp::waiting_on(Wait wait) const {
  return lanes_with(waiting, [&](unsigned lane) {
    return waits[lane].on == wait.on && waits[lane].object == wait.object;
  });
}

void Warp::go_to(std::uint32_t step, LaneMask lanes) {
  if (lanes == all_lanes) {
    next_step.fill(step);
  } else {
    for_each_lane(lanes, [&](unsigned lane) { next_step[lane] = step; });
  }
}

Stack& Warp::stack(unsigned lane) {
  stacks.resize(std::max<std::size_t>({stacks.size(), warp_size, lane + 1}));
  return stacks[lane];
}

}  // namespace warpsmith::interp
