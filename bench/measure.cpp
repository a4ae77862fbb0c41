#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>
#include <random>
#include <thread>

namespace warpsmith::bench {
namespace {

// Three times the L2 of an H100, so that no launch finds its inputs there.
constexpr double rotated_bytes = 150e6;
constexpr double most_launches = 8192;
constexpr double graph_microseconds = 8000;
constexpr std::chrono::milliseconds rest{30};
constexpr int rounds = 7;
constexpr int warming_replays = 50;

std::size_t count_to_cover(double total, double each) {
  return static_cast<std::size_t>(std::clamp(std::ceil(total / each), 1.0, most_launches));
}

// A graph of launches that walks through the buffer sets.
class Contender {
 public:
  Contender(const Stream& stream, const std::vector<Contenders>& sets, Launcher Contenders::* which,
            std::size_t launches)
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

  double time_one_replay() const {
    stream_.record(start_);
    stream_.launch(graph_);
    stream_.record(end_);
    return 1000 * end_.milliseconds_since(start_) / static_cast<double>(launches_);
  }

  double time_sustained() const {
    for (int i = 0; i < warming_replays; ++i) {
      stream_.launch(graph_);
    }
    std::vector<double> times(rounds);
    std::ranges::generate(times, [&] { return time_one_replay(); });
    return median(times);
  }

 private:
  Stream stream_;
  std::size_t launches_;
  Graph graph_;
  Event start_;
  Event end_;
};

Contender prepare(const Stream& stream, const std::vector<Contenders>& sets,
                  Launcher Contenders::* which) {
  constexpr std::size_t probe_launches = 4;
  const double estimate = Contender(stream, sets, which, probe_launches).time_one_replay();
  // Whole laps, so that every set waits equally long for its next use.
  const std::size_t laps = ceil_div(count_to_cover(graph_microseconds, estimate), sets.size());
  return {stream, sets, which, laps * sets.size()};
}

std::vector<Contenders> buffer_sets(Workload& workload) {
  std::vector<Contenders> sets(count_to_cover(rotated_bytes, workload.bytes()));
  std::ranges::generate(sets, [&] { return workload.new_buffer_set(); });
  return sets;
}

std::vector<double> time_rested(const std::vector<Contender>& contenders) {
  std::vector<std::vector<double>> times(contenders.size());
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 engine(std::random_device{}());
  for (int round = 0; round < rounds; ++round) {
    std::ranges::shuffle(order, engine);
    for (const std::size_t i : order) {
      std::this_thread::sleep_for(rest);
      times[i].push_back(contenders[i].time_one_replay());
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

void time_contenders(const Stream& stream, Workload& workload, Result& result) {
  const std::vector<Contenders> sets = buffer_sets(workload);
  std::vector<Contender> contenders = {prepare(stream, sets, &Contenders::ours)};
  if (sets[0].baseline) {
    sets[0].baseline();  // A library may not set itself up during a capture.
    contenders.push_back(prepare(stream, sets, &Contenders::baseline));
  }
  const std::vector<double> rested = time_rested(contenders);
  result.ours = {rested[0], contenders[0].time_sustained()};
  if (sets[0].baseline) {
    result.baseline = {rested[1], contenders[1].time_sustained()};
  }
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

Result measure(const Stream& stream, const LibraryKernel& kernel, const Problem& problem) {
  const std::unique_ptr<Workload> workload = kernel.workload(stream, problem);
  Result result = {.kernel = &kernel,
                   .problem = problem,
                   .variant = kernel.plan(stream.device().info(), problem).variant,
                   .bytes = workload->bytes(),
                   .flops = workload->flops()};
  try {
    workload->verify();
  } catch (const Error& error) {
    if (error.diagnostic().kind != "mismatch") {
      throw;
    }
    result.mismatch = error.diagnostic().message;
    return result;
  }
  time_contenders(stream, *workload, result);
  if (!result.baseline && stream.device().info().id.kind == DeviceKind::hip) {
    result.baseline_name = no_baseline;
  }
  return result;
}

double measure_alone(const Stream& stream, Workload& workload) {
  const std::vector<Contenders> sets = buffer_sets(workload);
  return time_rested({prepare(stream, sets, &Contenders::ours)})[0];
}

double measure_build(const LibraryKernel& kernel) {
  using Clock = std::chrono::steady_clock;
  const Plan plan = kernel.plan({}, kernel.large);
  std::vector<double> times(201);
  for (double& time : times) {
    const Clock::time_point start = Clock::now();
    plan.build();
    time = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }
  return median(times);
}

}  // namespace warpsmith::bench
