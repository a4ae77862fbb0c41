#include "bench/method/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>
#include <thread>

namespace warpsmith::bench {
namespace {

// A cache does not evict strictly the oldest line, so merely exceeding its size is not enough.
constexpr double rotated_caches = 3;
constexpr double most_launches = 8192;
constexpr double graph_microseconds = 8000;
constexpr std::chrono::milliseconds rest{30};
constexpr int warming_replays = 50;

std::size_t count_to_cover(double total, double each) {
  return static_cast<std::size_t>(std::clamp(std::ceil(total / each), 1.0, most_launches));
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::size_t count_buffer_sets(const DeviceInfo& device, double bytes_in_each) {
  return count_to_cover(rotated_caches * static_cast<double>(device.cache_bytes), bytes_in_each);
}

std::vector<Contenders> buffer_sets(const DeviceInfo& device, Workload& workload) {
  std::vector<Contenders> sets(count_buffer_sets(device, workload.bytes()));
  std::ranges::generate(sets, [&] { return workload.new_buffer_set(); });
  return sets;
}

TimedGraph::TimedGraph(const Stream& stream, const std::vector<Contenders>& sets,
                       Launcher Contenders::* which)
    : TimedGraph(stream, sets, which, count_launches(stream, sets, which)) {}

TimedGraph::TimedGraph(const Stream& stream, const std::vector<Contenders>& sets,
                       Launcher Contenders::* which, std::size_t launches)
    : stream_(stream),
      launches_(launches),
      graph_(stream.capture([&] {
        for (std::size_t i = 0; i < launches; ++i) {
          (sets[i % sets.size()].*which)();
        }
      })),
      start_(stream.device().create_event()),
      end_(stream.device().create_event()) {
  time_one_replay();  // The first replay uploads the graph.
}

std::size_t TimedGraph::count_launches(const Stream& stream, const std::vector<Contenders>& sets,
                                       Launcher Contenders::* which) {
  constexpr std::size_t probe_launches = 4;
  const double estimate = TimedGraph(stream, sets, which, probe_launches).time_one_replay();
  // Round up to whole passes over the buffer sets, so that all sets have the same reuse distance.
  return ceil_div(count_to_cover(graph_microseconds, estimate), sets.size()) * sets.size();
}

double TimedGraph::time_one_replay() const {
  stream_.record(start_);
  stream_.launch(graph_);
  stream_.record(end_);
  return 1000 * end_.milliseconds_since(start_) / static_cast<double>(launches_);
}

double TimedGraph::time_sustained() const {
  for (int i = 0; i < warming_replays; ++i) {
    stream_.launch(graph_);
  }
  std::vector<double> times(timing_rounds);
  std::ranges::generate(times, [&] { return time_one_replay(); });
  return median(times);
}

std::vector<double> time_rested(const std::vector<TimedGraph>& graphs, int rounds) {
  std::vector<std::vector<double>> times(graphs.size());
  std::vector<std::size_t> order(graphs.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 engine(std::random_device{}());
  for (int round = 0; round < rounds; ++round) {
    std::ranges::shuffle(order, engine);
    for (const std::size_t i : order) {
      std::this_thread::sleep_for(rest);
      times[i].push_back(graphs[i].time_one_replay());
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

}  // namespace warpsmith::bench
