#include "gemm/host/heuristic.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "common/common.hpp"

namespace warpsmith::kernels::gemms {
namespace {

// Each of these was the fastest on some shape in a study of about 15 PTX kernels on an H100. See
// docs/performance.md.
constexpr std::array<GemmConfig, 8> measured_winners = {{
    {.tile_m = 128, .tile_n = 256, .multicast = 2},
    {.tile_m = 128, .tile_n = 256},
    {.tile_m = 128, .tile_n = 256, .multicast = 2, .multicast_a = 2},
    {.tile_m = 128, .tile_n = 128, .multicast = 2},
    {.tile_m = 128, .tile_n = 128},
    {.tile_m = 128, .tile_n = 64},
    {.tile_m = 64, .tile_n = 128},
    {.tile_m = 64, .tile_n = 128, .slice_k = 128},
}};

// At 3000x5000x2000, 128x256 uses 0.86 of the card, and still beat 128x192, which uses 0.92.
constexpr double least_use_of_card = 0.85;

// At 512x4096x4096, the model's time is about this many times the study's.
constexpr double most_model_error = 1.15;

bool fits_in_registers(const GemmConfig& config, const Work& work) {
  // Promotion adds the partial sums after every 128 terms, and needs a second warpgroup on the same
  // stages to keep the tensor cores busy meanwhile.
  const bool can_promote = layers_in_stage(config) == 1 && bands_in_warpgroup(config) == 1 &&
                           !config.is_ping_pong && !config.splits_last_wave;
  // An epilogue's matrix is loaded beside the finished sums.
  const bool has_room_to_load = accumulators(config, false) < most_data_registers;
  return (!work.promotes || can_promote) && (!work.reads_matrix || has_room_to_load) &&
         accumulators(config, work.promotes) <= most_data_registers;
}

bool suits(const GemmConfig& config, const Work& work) {
  const bool is_right_by_panels = (config.is_swapped ? work.a_major : work.b_major) == Major::mn;
  const int run = work.is_gated ? config.tile_n / 2 : config.tile_n;
  const bool serves_groups = config.splits == 1 && !config.is_swapped && config.tile_m <= 128;
  // TMA's coordinates are signed, also in a tile that reaches past the matrix.
  const int width = config.tile_n * config.multicast_a;
  if (ceil_div(work.n, width) * width > max_size + 1) {
    return false;
  }
  return fits_in_registers(config, work) && run % (is_right_by_panels ? panel_lines : 8) == 0 &&
         config.splits <= work.layers && (serves_groups || work.batching != Batching::groups) &&
         (!config.is_swapped || (!work.is_gated && work.m <= 128));
}

struct Rated {
  GemmConfig config;
  Estimate estimate;
};

// L2 bandwidth is the model's least certain limit, so a tile that is bound by it must win by a
// clear margin.
double score_of(const Estimate& estimate) {
  return estimate.clocks * (estimate.is_starved ? most_model_error : 1);
}

Rated best_of(std::span<const GemmConfig> configs, const Work& work) {
  Rated best = {{}, {std::numeric_limits<double>::infinity(), 0, true}};
  for (const GemmConfig& config : configs) {
    if (suits(config, work)) {
      const Rated rated = {config, estimate(config, work)};
      best = score_of(rated.estimate) < score_of(best.estimate) ? rated : best;
    }
  }
  return best;
}

GemmConfig choose(const Work& work) {
  const Rated measured = best_of(measured_winners, work);
  // The study did not cover promoted sums, which leave too few registers for the widest tile.
  const bool keeps_card_busy = measured.estimate.use_of_card >= least_use_of_card &&
                               !measured.estimate.is_starved && !work.promotes;
  return keeps_card_busy ? measured.config : best_of(all_configs(), work).config;
}

// The model ranks similar configurations more reliably than different ones, and a tuner can try
// only a few. So the best of each kind comes first, if its estimate is close enough to win.
void put_each_kind_first(std::vector<Rated>& ranked, const Rated& first) {
  const auto kind_of = [](const GemmConfig& config) {
    return std::tuple(config.tile_m, config.slice_k, config.splits > 1, config.splits_last_wave,
                      config.is_swapped, config.is_ping_pong, cluster_blocks(config) > 2);
  };
  std::set kinds = {kind_of(first.config)};
  auto next = ranked.begin();
  for (auto rated = ranked.begin(); rated != ranked.end(); ++rated) {
    const bool has_chance = rated->estimate.clocks <= first.estimate.clocks * most_model_error;
    if (has_chance && kinds.insert(kind_of(rated->config)).second) {
      std::rotate(next++, rated, rated + 1);
    }
  }
}

}  // namespace

bool serves(const GemmConfig& config, const Work& work) {
  GemmConfig listed = config;
  listed.dependent_launch = true;
  return std::ranges::find(all_configs(), listed) != all_configs().end() && suits(config, work);
}

// Rating every configuration takes longer than a small GEMM runs, and `gemm` plans on every call.
GemmConfig default_config(const Work& work) {
  constexpr std::size_t most_remembered = 4096;
  thread_local std::map<Work, GemmConfig> remembered;
  if (const auto found = remembered.find(work); found != remembered.end()) {
    return found->second;
  }
  if (remembered.size() == most_remembered) {
    remembered.clear();
  }
  return remembered[work] = choose(work);
}

std::vector<GemmConfig> rank_configs(const Work& work) {
  const GemmConfig first = default_config(work);
  std::vector<Rated> others;
  for (const GemmConfig& config : all_configs()) {
    if (config != first && suits(config, work)) {
      others.push_back({config, estimate(config, work)});
    }
  }
  std::ranges::stable_sort(others, {}, [](const Rated& rated) { return rated.estimate.clocks; });
  put_each_kind_first(others, {first, estimate(first, work)});

  std::vector<GemmConfig> ranked = {first};
  if (work.dependent_launch) {
    ranked.emplace_back(first).dependent_launch = false;
  }
  for (const Rated& other : others) {
    ranked.push_back(other.config);
  }
  return ranked;
}

}  // namespace warpsmith::kernels::gemms
