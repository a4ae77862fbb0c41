// Ranks the ways to divide a GEMM, by a model of an H100's clocks. `warpsmith tune` measures them.
// The constants are set so that it picks the tiles that an H100 favours for plain PTX kernels.
#include <algorithm>
#include <cmath>

#include "variant.hpp"

namespace warpsmith::kernels::gemms {
namespace {

// For each clock: of one multiprocessor, and then of the whole card.
constexpr double multiply_adds = 2048;  // Of 16-bit floats; twice as many of 8-bit ones.
constexpr double shared_bytes = 128;
constexpr double fill_bytes = 96;
constexpr double drain_bytes = 32;
constexpr double memory_bytes = 1800;

constexpr double clocks_to_start_a_tile = 300;
constexpr double clocks_to_pair = 400;
constexpr double clocks_to_meet = 1500;  // Two cluster barriers, and the reads between them.

struct Work {
  GemmProblem problem;
  Batching batching;
  bool is_gated;

  std::int64_t slices() const { return ceil_div(problem.k * size_of(problem.dtype), row_bytes); }
  bool promotes() const { return size_of(problem.dtype) == 1 && !problem.fast_accumulation; }
};

std::vector<GemmConfig> all_configs() {
  std::vector<GemmConfig> configs;
  for (const int tile_n : {256, 192, 128, 64}) {
    configs.push_back({128, tile_n, 2});
  }
  for (const int splits : {1, 2, 4, 8}) {
    for (const int tile_m : {128, 64}) {
      for (const int tile_n : {256, 192, 128, 64}) {
        configs.push_back({tile_m, tile_n, 1, splits});
      }
    }
    for (const int tile_n : {16, 32, 64}) {
      configs.push_back({64, tile_n, 1, splits, true});
    }
  }
  return configs;
}

bool serves(const GemmConfig& config, const Work& work) {
  const bool is_right_by_panels =
      (config.is_swapped ? work.problem.a_major : work.problem.b_major) == Major::mn;
  const int run = work.is_gated ? config.tile_n / 2 : config.tile_n;
  // Promotion takes a second accumulator, and a split a second copy of its share.
  const bool has_room =
      (!work.promotes() || config.tile_n <= 192) && (config.splits == 1 || config.tile_n <= 128);
  const bool is_plain = config.splits == 1 && !config.is_swapped;
  return has_room && (!is_right_by_panels || run % panel_lines == 0) &&
         config.splits <= work.slices() && (is_plain || work.batching != Batching::groups) &&
         (!config.is_swapped || (!work.is_gated && work.problem.m <= 128));
}

double clocks_for_a_slice(const GemmConfig& config, const Work& work) {
  const double multiplying = config.tile_m * config.tile_n * 64 / multiply_adds;
  const double reading = config.tile_m / 64.0 * (64 + config.tile_n) * row_bytes / shared_bytes;
  const double filling = (config.tile_m + config.tile_n / static_cast<double>(config.multicast)) *
                         row_bytes / fill_bytes;
  // With one warpgroup, nothing else fills the tensor cores while it adds.
  const double adding = work.promotes() && config.tile_m == 64 ? config.tile_n : 0;
  // Traffic that is not the limit still costs power, and so clocks.
  return std::max({multiplying + adding, reading, filling}) + (reading + filling) / 6;
}

double cluster_tiles(const GemmConfig& config, const Work& work) {
  const GemmProblem& problem = work.problem;
  const auto count = static_cast<double>(std::max<std::int64_t>(problem.batches.value_or(1), 1));
  const std::int64_t rows = work.batching == Batching::groups
                                ? ceil_div(problem.m, static_cast<std::int64_t>(count))
                                : problem.m;
  const std::int64_t down =
      ceil_div(config.is_swapped ? problem.n : rows, config.tile_m * config.multicast);
  const std::int64_t across = ceil_div(config.is_swapped ? rows : problem.n, config.tile_n);
  return count * static_cast<double>(down * across);
}

// Clusters of four or more leave about one multiprocessor in eleven idle.
double clusters_at_once(const DeviceInfo& device, int blocks) {
  return std::max((blocks > 2 ? device.multiprocessors * 10 / 11 : device.multiprocessors) / blocks,
                  1);
}

double clocks_for(const GemmConfig& config, const Work& work, const DeviceInfo& device) {
  const GemmProblem& problem = work.problem;
  const double waves = std::ceil(cluster_tiles(config, work) /
                                 clusters_at_once(device, config.multicast * config.splits));
  const auto slices = static_cast<double>(ceil_div(work.slices(), config.splits));
  const double computing =
      waves * (slices * clocks_for_a_slice(config, work) + clocks_to_start_a_tile);

  // What no load can hide: the last tile's store, and the meetings of a cluster.
  const double elements = config.tile_m * config.tile_n;
  double exposed = elements * size_of(out_dtype_of(problem)) / drain_bytes / config.splits;
  exposed += config.splits > 1 ? waves * (clocks_to_meet + elements * 4 / drain_bytes) : 0;
  exposed += config.multicast > 1 ? clocks_to_pair : 0;

  const auto count = static_cast<double>(problem.batches.value_or(1));
  const double lines =
      static_cast<double>(problem.m) * (work.batching == Batching::groups ? 1 : count) +
      static_cast<double>(problem.n) * count;
  // Blocks that stream the same lines drift apart, and fetch some of them twice.
  const bool streams_once =
      problem.m <= (config.is_swapped ? config.tile_n : config.tile_m * config.multicast);
  const double loading = lines * static_cast<double>(work.slices()) * row_bytes / memory_bytes *
                         (streams_once ? 1 : 1.05);
  return std::max(computing, loading) + std::min(computing, loading) / 8 + exposed;
}

}  // namespace

std::vector<GemmConfig> rank_configs(const DeviceInfo& device, const GemmProblem& problem,
                                     Batching batching, bool is_gated) {
  static const std::vector<GemmConfig> all = all_configs();
  const Work work = {problem, batching, is_gated};
  std::vector<std::pair<double, GemmConfig>> timed;
  for (const GemmConfig& config : all) {
    if (serves(config, work)) {
      timed.emplace_back(clocks_for(config, work, device), config);
    }
  }
  std::ranges::stable_sort(timed, {}, &std::pair<double, GemmConfig>::first);
  std::vector<GemmConfig> ranked;
  ranked.reserve(timed.size());
  for (const auto& [clocks, config] : timed) {
    ranked.push_back(config);
  }
  return ranked;
}

}  // namespace warpsmith::kernels::gemms
