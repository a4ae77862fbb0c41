#include "gemm/host/heuristic.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "common/common.hpp"

namespace warpsmith::kernels::gemms {
namespace {

// A configuration whose estimate is further than this from the best one does not win when timed.
constexpr double most_model_error = 1.15;

// The products of block scales that a thread can hold beside the largest tile's sums.
constexpr int most_scale_factors = 12;

bool has_room_for_scales(const GemmConfig& config, const Work& work) {
  const std::optional<ScaleLayout> scales = work.scales_for(config);
  return !scales || scales->factors <= most_scale_factors || accumulators(config, true) <= 64;
}

bool fits_in_registers(const GemmConfig& config, const Work& work) {
  // Promotion adds the partial sums after every 128 terms, and needs a second warpgroup on the same
  // stages to keep the tensor cores busy meanwhile.
  const bool can_promote = layers_in_stage(config) == 1 && bands_in_warpgroup(config) == 1 &&
                           !config.is_ping_pong && !config.splits_last_wave;
  // An epilogue's matrix is loaded beside the finished sums.
  const bool has_room_to_load = accumulators(config, false) < most_data_registers;
  return (!work.promotes || can_promote) && (!work.reads_matrix || has_room_to_load) &&
         accumulators(config, work.promotes) <= most_data_registers &&
         has_room_for_scales(config, work);
}

// A gate or a pair loads the right tile as two halves.
bool has_whole_boxes(const GemmConfig& config, const Work& work) {
  const auto lines_in_box = [&](bool is_a) {
    return (is_a ? work.a_major : work.b_major) == Major::mn ? row_bytes / work.in_bytes : 8;
  };
  const int run = work.is_gated || config.is_paired ? config.tile_n / 2 : config.tile_n;
  return config.tile_m % lines_in_box(!config.is_swapped) == 0 &&
         run % lines_in_box(config.is_swapped) == 0;
}

const std::vector<GemmConfig>& configs_for(const Work& work) {
  return work.uses_tcgen05 ? tcgen05_configs() : wgmma_configs();
}

bool suits(const GemmConfig& config, const Work& work) {
  const bool serves_groups = config.splits == 1 && !config.is_swapped && config.tile_m <= 128;
  // TMA's coordinates are signed, also in a tile that reaches past the matrix.
  const int width = config.tile_n * config.multicast_a;
  if (ceil_div(work.n, width) * width > max_size + 1) {
    return false;
  }
  return (work.uses_tcgen05 || fits_in_registers(config, work)) && has_whole_boxes(config, work) &&
         config.splits <= work.layers && (serves_groups || work.batching != Batching::groups) &&
         (!config.is_swapped || (!work.is_gated && work.m <= 128));
}

struct Rated {
  GemmConfig config;
  double clocks;
};

std::vector<Rated> rate_configs(const Work& work) {
  std::vector<Rated> rated;
  for (const GemmConfig& config : configs_for(work)) {
    if (suits(config, work)) {
      rated.push_back({config, estimate_clocks(config, work)});
    }
  }
  return rated;
}

GemmConfig choose(const Work& work) {
  return std::ranges::min(rate_configs(work), {}, &Rated::clocks).config;
}

// The model ranks similar configurations more reliably than different ones, and a tuner can try
// only a few. So the best of each kind comes first, if its estimate is close enough to win.
void put_each_kind_first(std::vector<Rated>& ranked) {
  const auto kind_of = [](const GemmConfig& config) {
    return std::tuple(config.tile_m, config.slice_k, config.splits > 1, config.splits_last_wave,
                      config.is_swapped, config.is_ping_pong, config.is_paired,
                      cluster_blocks(config) > 2);
  };
  const double most_clocks = ranked.at(0).clocks * most_model_error;
  std::set<decltype(kind_of({}))> kinds;
  auto next = ranked.begin();
  for (auto rated = ranked.begin(); rated != ranked.end(); ++rated) {
    if (rated->clocks <= most_clocks && kinds.insert(kind_of(rated->config)).second) {
      std::rotate(next++, rated, rated + 1);
    }
  }
}

}  // namespace

bool serves(const GemmConfig& config, const Work& work) {
  GemmConfig listed = config;
  listed.dependent_launch = true;
  return std::ranges::count(configs_for(work), listed) > 0 && suits(config, work);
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
  std::vector<Rated> rated = rate_configs(work);
  std::ranges::stable_sort(rated, {}, &Rated::clocks);
  put_each_kind_first(rated);

  std::vector<GemmConfig> ranked;
  for (const Rated& each : rated) {
    ranked.push_back(each.config);
    if (ranked.size() == 1 && work.dependent_launch) {
      ranked.emplace_back(each.config).dependent_launch = false;
    }
  }
  return ranked;
}

}  // namespace warpsmith::kernels::gemms
