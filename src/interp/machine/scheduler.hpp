// Runs a cluster's warps in time slices, and signals asynchronous completions as late as possible.
#pragma once

#include <random>
#include <vector>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

class Scheduler {
 public:
  /// Starts the cluster whose turn is the `n`th.
  Scheduler(Grid& grid, std::uint64_t n, bool runs_ahead);

  /// Gives each warp a time slice, and returns the number of instructions that they ran.
  std::uint64_t play_round();
  bool has_finished() const;

  /// Runs the cluster in its turn, and hands its accesses to the grid. Returns true when it has
  /// finished, or false if it seems to wait for another cluster.
  bool run();
  /// Returns the accesses of a cluster that has finished.
  std::unique_ptr<GlobalView> finish();

 private:
  void take_turn(Warp& warp);
  /// Runs the lanes from `step` for as long as they stay converged. Returns the number of steps.
  int run_together(Warp& warp, std::uint32_t step, LaneMask lanes, std::uint32_t limit, int most);
  void run_step(Execution& execution, LaneMask unguarded);
  void note_idle_poll(const Execution& execution);
  void land_one_signal();
  void time_out_waits(bool is_idle);
  std::uint64_t random_below(std::uint64_t bound) { return engine_() % bound; }

  std::uint64_t index_;
  Cluster cluster_;
  std::vector<Warp*> warps_;
  bool is_seeded_;
  bool is_observed_;
  std::minstd_rand engine_;
  std::uint64_t round_ = 0;
  std::uint64_t progress_seen_ = 0;
  std::uint64_t idle_polls_ = 0;
  int idle_timeouts_ = 0;
  bool ends_turn_ = false;
};

}  // namespace warpsmith::interp
