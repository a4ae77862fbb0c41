#include "runtime/timing/method.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>
#include <thread>

namespace warpsmith {
namespace {

// A cache does not evict strictly the oldest line, so merely exceeding its size is not enough.
constexpr double rotated_caches = 3;
constexpr double most_launches = 8192;
constexpr double graph_microseconds = 8000;
constexpr std::chrono::milliseconds rest{30};
constexpr int warming_replays = 50;

std::size_t count_to_cover(double total, double each) {
  const double count = each > 0 ? std::ceil(total / each) : most_launches;
  return static_cast<std::size_t>(std::clamp(count, 1.0, most_launches));
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

std::size_t count_buffer_sets(const DeviceInfo& device, double bytes_in_each) {
  return count_to_cover(rotated_caches * static_cast<double>(device.cache_bytes), bytes_in_each);
}

void require_timeable(const Stream& stream) {
  if (stream.device().info().id.kind == DeviceKind::cpu) {
    throw Unavailable("kernels are timed on a GPU, and this is the CPU device");
  }
}

TimedGraph::TimedGraph(const Stream& stream, std::size_t sets, const SetLauncher& launch)
    : TimedGraph(stream, sets, launch, count_launches(stream, sets, launch)) {}

TimedGraph::TimedGraph(const Stream& stream, std::size_t sets, const SetLauncher& launch,
                       std::size_t launches)
    : stream_(stream),
      launches_(launches),
      graph_(stream.capture([&] {
        for (std::size_t i = 0; i < launches; ++i) {
          launch(i % sets);
        }
      })),
      start_(stream.device().create_event()),
      end_(stream.device().create_event()) {
  time_one_replay();  // The first replay uploads the graph.
}

std::size_t TimedGraph::count_launches(const Stream& stream, std::size_t sets,
                                       const SetLauncher& launch) {
  if (sets == 0) {
    throw Error(FindingKind::argument, "a launch is timed on at least one set of buffers");
  }
  constexpr std::size_t probe_launches = 4;
  const double estimate = TimedGraph(stream, sets, launch, probe_launches).time_one_replay();
  // Round up to whole passes over the buffer sets, so that all sets have the same reuse distance.
  return ceil_div(count_to_cover(graph_microseconds, estimate), sets) * sets;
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

std::vector<Timing> time_launches(const Stream& stream, std::size_t sets,
                                  const std::vector<SetLauncher>& launchers) {
  require_timeable(stream);
  std::vector<TimedGraph> graphs;
  graphs.reserve(launchers.size());
  for (const SetLauncher& launch : launchers) {
    if (sets > 0) {
      launch(0);
    }
    graphs.emplace_back(stream, sets, launch);
  }
  std::vector<Timing> timings;
  timings.reserve(graphs.size());
  for (const double rested : time_rested(graphs)) {
    timings.push_back({rested, graphs[timings.size()].time_sustained()});
  }
  return timings;
}

}  // namespace warpsmith
