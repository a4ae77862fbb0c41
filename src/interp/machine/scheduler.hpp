// Runs a cluster's warps in time slices, and signals asynchronous completions as late as possible.
#pragma once

#include <random>
#include <vector>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

class Scheduler {
 public:
  Scheduler(Grid& grid, Dim3 position, std::uint64_t seed);

  /// Returns true when the cluster has finished, or false if it seems to wait for another cluster.
  bool run();

 private:
  void play_round();
  void take_turn(Warp& warp);
  /// Runs the lanes from `step` for as long as they stay converged. Returns the number of steps.
  int run_together(Warp& warp, std::uint32_t step, LaneMask lanes, std::uint32_t limit, int most);
  void run_step(Execution& execution, LaneMask unguarded);
  void note_idle_poll(const Execution& execution);
  void land_one_signal();
  void time_out_waits(bool is_idle);
  std::uint64_t random_below(std::uint64_t bound) { return engine_() % bound; }

  Cluster cluster_;
  std::vector<Warp*> warps_;
  bool is_seeded_;
  std::minstd_rand engine_;
  std::uint64_t round_ = 0;
  std::uint64_t progress_seen_ = 0;
  int idle_timeouts_ = 0;
  bool ends_turn_ = false;
};

}  // namespace warpsmith::interp
