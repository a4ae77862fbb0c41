// How a launch is timed: the method of docs/performance.md.
#pragma once

#include <cstddef>
#include <vector>

#include "warpsmith/runtime/timing.hpp"

namespace warpsmith {

inline constexpr int timing_rounds = 7;

/// Throws unless work on this stream can be timed.
void require_timeable(const Stream& stream);

/// A graph of launches that walks through the buffer sets, which must outlive it. Its times are
/// microseconds for one launch.
class TimedGraph {
 public:
  TimedGraph(const Stream& stream, std::size_t sets, const SetLauncher& launch);

  double time_one_replay() const;
  /// Times the graph without pauses, so the GPU may reach its power limit.
  double time_sustained() const;

 private:
  TimedGraph(const Stream& stream, std::size_t sets, const SetLauncher& launch,
             std::size_t launches);
  static std::size_t count_launches(const Stream& stream, std::size_t sets,
                                    const SetLauncher& launch);

  Stream stream_;
  std::size_t launches_;
  Graph graph_;
  Event start_;
  Event end_;
};

/// Returns each graph's median time. Every round runs them in shuffled order, each after a pause.
std::vector<double> time_rested(const std::vector<TimedGraph>& graphs, int rounds = timing_rounds);

}  // namespace warpsmith
