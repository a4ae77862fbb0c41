// Writes the finding for two accesses that conflict.
#pragma once

#include <cstdint>

#include "interp/races/histories.hpp"

namespace warpsmith::interp {

class Cluster;

enum class Hazard : std::uint8_t {
  unordered,
  unfenced_write,   ///< The async proxy reads what a thread wrote.
  unfenced_refill,  ///< The async proxy overwrites what a thread read or wrote.
  unfenced_init,    ///< Only a relaxed barrier follows the `mbarrier.init`.
  map_not_released,
  map_not_acquired,
  non_coherent,  ///< `ld.global.nc` reads what the launch wrote.
};

void report_conflict(Cluster& cluster, const Access& access, const Touch& earlier, Hazard hazard);

/// Checks an access to global memory against the launches and copies that may still be running.
void check_against_earlier_work(Cluster& cluster, const Access& access);

}  // namespace warpsmith::interp
