// How a launch is timed: the method of docs/performance.md.
#pragma once

#include <vector>

#include "bench/method/catalog.hpp"

namespace warpsmith::bench {

inline constexpr int timing_rounds = 7;

double median(std::vector<double> values);

/// The number of buffer sets of this size needed so that no launch hits in the last-level cache.
std::size_t count_buffer_sets(const DeviceInfo& device, double bytes_in_each);

std::vector<Contenders> buffer_sets(const DeviceInfo& device, Workload& workload);

/// A graph of launches that walks through the buffer sets, which must outlive it. Its times are
/// microseconds for one launch.
class TimedGraph {
 public:
  TimedGraph(const Stream& stream, const std::vector<Contenders>& sets,
             Launcher Contenders::* which);

  double time_one_replay() const;
  /// Times the graph without pauses, so the GPU may reach its power limit.
  double time_sustained() const;

 private:
  TimedGraph(const Stream& stream, const std::vector<Contenders>& sets,
             Launcher Contenders::* which, std::size_t launches);
  static std::size_t count_launches(const Stream& stream, const std::vector<Contenders>& sets,
                                    Launcher Contenders::* which);

  Stream stream_;
  std::size_t launches_;
  Graph graph_;
  Event start_;
  Event end_;
};

/// Returns each graph's median time. Every round runs them in shuffled order, each after a pause.
std::vector<double> time_rested(const std::vector<TimedGraph>& graphs, int rounds = timing_rounds);

}  // namespace warpsmith::bench
