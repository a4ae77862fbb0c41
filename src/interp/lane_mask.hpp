#pragma once

#include <bit>
#include <cstdint>

namespace warpsmith::interp {

using LaneMask = std::uint32_t;

inline constexpr unsigned warp_size = 32;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

constexpr LaneMask lane_bit(unsigned lane) {
  return LaneMask{1} << lane;
}

/// Returns 0 for an empty mask.
constexpr unsigned first_lane(LaneMask lanes) {
  return static_cast<unsigned>(std::countr_zero(lanes)) % warp_size;
}

template <class F>
void for_each_lane(LaneMask lanes, const F& act) {
  for (; lanes != 0; lanes &= lanes - 1) {
    act(first_lane(lanes));
  }
}

/// The same with a separate loop for a whole warp, which is worth its size for a small `act`.
template <class F>
void for_each_lane_unrolled(LaneMask lanes, const F& act) {
  if (lanes != all_lanes) {
    for_each_lane(lanes, act);
    return;
  }
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    act(lane);
  }
}

template <class F>
LaneMask lanes_with(LaneMask among, const F& test) {
  LaneMask lanes = 0;
  for_each_lane(among, [&](unsigned lane) { lanes |= test(lane) ? lane_bit(lane) : 0; });
  return lanes;
}

/// Calls `act` for each set of lanes that have the same `key(lane)`.
template <class Key, class F>
void for_each_alike(LaneMask lanes, const Key& key, const F& act) {
  while (lanes != 0) {
    const auto first = key(first_lane(lanes));
    const LaneMask alike = lanes_with(lanes, [&](unsigned lane) { return key(lane) == first; });
    lanes &= ~alike;
    act(alike);
  }
}

}  // namespace warpsmith::interp
