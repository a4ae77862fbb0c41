#include "gemm/host/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::kernels::gemms {
namespace {

// Rates are for one clock and one multiprocessor, unless they say otherwise.

// From NVIDIA's H100 whitepaper. The rate doubles for 8-bit floats, so a layer takes the same time.
constexpr double multiply_adds = 2048;
// cuOccupancyMaxActiveClusters on an H100: 30 clusters of 4.
constexpr double share_for_large_clusters = 120.0 / 132;
// A large problem is limited by power, so an idle multiprocessor costs less than it seems to. The
// tile that moves the fewest bytes for its arithmetic therefore wins a near tie.
constexpr double margin_for_the_widest_tile = 0.02;

// The other constants are fitted to times on an H200, as docs/gemm.md describes. An H100 differs
// only in its slower memory, which hides differences between configurations and adds none.

constexpr double shared_bytes = 160;
// L2 bandwidth to a single multiprocessor, and to each when all load.
constexpr double l2_bytes_to_one = 110;
constexpr double l2_bytes_to_each = 75;
constexpr double memory_bytes_of_card = 2700;
constexpr double store_bytes = 41;

// TMA is several times slower with a box that is taller than its matrix.
constexpr double clocks_for_a_missing_line = 5;
constexpr double clocks_for_a_line_beside_missing = 2.8;

// Traffic that hides behind arithmetic still uses power, which lowers the clock rate.
constexpr double cost_of_hidden_traffic = 0.048;
// The shorter of computing and loading does not hide completely behind the longer.
constexpr double cost_of_hidden_time = 0.09;
// A line that does not start on a 128-byte boundary lies in two lines of L2.
constexpr double cost_of_skewed_lines = 0.69;
// Fewer blocks have fewer loads in flight.
constexpr double cost_of_idle_streams = 0.59;
// Two clusters that read the same part of B drift apart, so L2 does not serve all of the second.
constexpr double cost_of_streaming_twice = 0.057;
// A ring of three stages instead of four.
constexpr double cost_of_a_short_ring = 0.016;

constexpr double clocks_to_launch = 2700;
constexpr double clocks_between_layers = 84;
constexpr double clocks_between_promoted_layers = 210;
constexpr double clocks_to_start_a_tile = 250;
constexpr double clocks_to_join_a_block = 700;
constexpr double clocks_to_meet = 1000;
constexpr double exchanged_bytes = 13;

double overlapped(double first, double second) {
  return std::max(first, second) + std::min(first, second) * cost_of_hidden_time;
}

class Model {
 public:
  Model(const GemmConfig& config, const Work& work)
      : config_(config),
        work_(work),
        rows_(work.rows_for(config)),
        columns_(work.columns_for(config)),
        elements_(config.tile_m * config.tile_n) {
    deal_tiles();
  }

  double clocks() const {
    const double whole_layers = layers_of(1);
    const double split_layers = layers_of(config_.splits);
    const double layers = whole_waves_ * whole_layers + split_waves_ * split_layers;
    const double between = clocks_between_tiles(whole_layers * clocks_for_a_layer());
    const double computing = layers * clocks_for_a_layer() + whole_waves_ * between;
    const double starting = clocks_to_launch + layers_in_stage(config_) * clocks_to_fill();
    const double all = starting + overlapped(computing, clocks_to_load()) + exposed_clocks();
    const bool is_widest = config_.tile_m == 128 && config_.tile_n == 256 && config_.splits == 1;
    return is_widest ? all : all * (1 + margin_for_the_widest_tile);
  }

 private:
  double tiles_of(int height, int width) const {
    return static_cast<double>(work_.matrices) *
           static_cast<double>(ceil_div(rows_, height) * ceil_div(columns_, width));
  }

  // Mirrors how the signature's grid and the kernel's schedule assign tiles to blocks.
  void deal_tiles() {
    const int blocks = cluster_blocks(config_);
    const double usable = work_.multiprocessors * (blocks > 2 ? share_for_large_clusters : 1);
    const double resident = std::max(std::floor(std::round(usable) / blocks), 1.0);
    const double tiles = tiles_of(config_.tile_m, config_.tile_n);
    double split_tiles = 0;
    if (config_.splits_last_wave) {
      const double rest = std::fmod(tiles, resident * blocks);
      split_tiles = rest <= resident ? rest : 0;
      whole_waves_ = std::ceil((tiles - split_tiles) / (resident * blocks));
    } else if (config_.splits > 1) {
      split_tiles = tiles;
    } else {
      whole_waves_ = std::ceil(
          tiles_of(config_.tile_m * config_.multicast, config_.tile_n * config_.multicast_a) /
          resident);
    }
    split_waves_ = std::ceil(split_tiles / resident);
    busy_ = (tiles + split_tiles * (config_.splits - 1)) / (whole_waves_ + split_waves_);
  }

  double layers_of(int splits) const {
    const int in_stage = layers_in_stage(config_);
    return static_cast<double>(ceil_div(work_.layers, in_stage * splits) * in_stage);
  }

  double clocks_to_multiply() const { return elements_ * 64 / multiply_adds; }

  // The bytes that one block loads per layer. TMA fetches nothing for lines outside the matrix.
  double l2_traffic() const {
    const auto left = static_cast<double>(std::min<std::int64_t>(config_.tile_m, rows_));
    const auto right = static_cast<double>(std::min<std::int64_t>(config_.tile_n, columns_));
    const double bytes = (left / config_.multicast_a + right / config_.multicast) * row_bytes;
    return bytes * (work_.has_skewed_lines ? 1 + cost_of_skewed_lines : 1);
  }

  // Multicast does not lessen this time.
  double clocks_with_missing_lines() const {
    const auto missing = static_cast<double>(std::max<std::int64_t>(config_.tile_m - rows_, 0) +
                                             std::max<std::int64_t>(config_.tile_n - columns_, 0));
    const double present = config_.tile_m + config_.tile_n - missing;
    return missing > 0
               ? missing * clocks_for_a_missing_line + present * clocks_for_a_line_beside_missing
               : 0;
  }

  double clocks_to_fill() const {
    const double card_rate = l2_bytes_to_each * work_.multiprocessors;
    return std::max(l2_traffic() / std::min(l2_bytes_to_one, card_rate / busy_),
                    clocks_with_missing_lines());
  }

  // TMA writes each line once. Each band's wgmma reads that band, and all of the right operand.
  double clocks_in_shared_memory() const {
    const int bands = config_.tile_m / band_rows;
    const int lines = config_.tile_m + config_.tile_n + bands * (band_rows + config_.tile_n);
    return lines * row_bytes / shared_bytes;
  }

  double clocks_for_a_layer() const {
    double clocks = std::max({clocks_to_multiply(), clocks_in_shared_memory(), clocks_to_fill()});
    clocks += l2_traffic() / l2_bytes_to_one * cost_of_hidden_traffic;
    clocks += work_.promotes ? clocks_between_promoted_layers : clocks_between_layers;
    // With only one warpgroup, the tensor cores are idle while it adds the promoted sums.
    clocks += work_.promotes && consumer_warpgroups(config_) == 1 ? config_.tile_n : 0;
    const int stages = stage_count(config_, true, work_.scales_for(config_));
    return clocks * (stages < 4 ? 1 + cost_of_a_short_ring : 1);
  }

  // Each of the four schedulers issues one instruction a clock, for 32 elements. Rounding and
  // storing take about one instruction for each.
  double clocks_for_epilogue() const { return elements_ / 128 * (1 + work_.epilogue_instructions); }

  int out_columns() const { return work_.is_gated ? config_.tile_n / 2 : config_.tile_n; }

  double clocks_to_store(int columns) const {
    return config_.tile_m * columns * work_.out_bytes / store_bytes;
  }

  // The time for which the tensor cores are idle between two tiles.
  double clocks_between_tiles(double main_loop) const {
    const bool defers =
        work_.out_bytes == 2 && can_defer_store(config_, work_.promotes, out_columns());
    const double finishing = clocks_to_start_a_tile + clocks_for_epilogue() +
                             clocks_to_store(defers ? out_columns() % part_columns : out_columns());
    if (!config_.is_ping_pong) {
      return finishing;
    }
    const double beyond_main_loop = std::max(finishing - main_loop, 0.0) / 2;
    return beyond_main_loop + finishing / whole_waves_;
  }

  double clocks_to_load() const {
    const auto lines = static_cast<double>(work_.matrices) * static_cast<double>(rows_ + columns_);
    const int height = config_.is_swapped ? config_.tile_n : config_.tile_m * config_.multicast;
    const double idle = std::max(1 - busy_ / work_.multiprocessors, 0.0);
    return lines * static_cast<double>(work_.layers) * row_bytes / memory_bytes_of_card *
           (1 + idle * cost_of_idle_streams +
            (work_.m_of_one() > height ? cost_of_streaming_twice : 0));
  }

  // The time that cannot overlap with loads: the last tile's store, and cluster synchronization.
  double exposed_clocks() const {
    const double exchanging = elements_ * size_of(f32) / exchanged_bytes;
    const double share = (clocks_for_epilogue() + clocks_to_store(out_columns())) / config_.splits;
    const double splitting = clocks_to_start_a_tile + clocks_to_meet + exchanging + share;
    const double joining = (cluster_blocks(config_) - 1) * clocks_to_join_a_block;
    // Blocks that share a multiprocessor hide each other's exchanges.
    const double exchanges = std::ceil(split_waves_ / blocks_on_a_multiprocessor(config_));
    return split_waves_ > 0 ? exchanges * splitting : joining + clocks_to_store(out_columns());
  }

  const GemmConfig& config_;
  const Work& work_;
  std::int64_t rows_;
  std::int64_t columns_;
  double elements_;
  double whole_waves_ = 0;
  double split_waves_ = 0;
  double busy_ = 0;  // The average number of busy multiprocessors.
};

}  // namespace

Work::Work(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
           Batching batching)
    : m(problem.m),
      n(problem.n),
      matrices(std::max<std::int64_t>(problem.batches.value_or(1), 1)),
      a_major(problem.a_major),
      b_major(problem.b_major),
      dependent_launch(problem.dependent_launch),
      batching(batching),
      multiprocessors(device.multiprocessors),
      uses_tcgen05(ptx::has_tcgen05(Target(device.target))),
      is_gated(has_gate(epilogue)),
      promotes(size_of(problem.dtype) == 1 && !problem.fast_accumulation && !uses_tcgen05),
      has_block_scales(problem.has_block_scales),
      in_bytes(size_of(problem.dtype)),
      out_bytes(size_of(out_dtype_of(problem))),
      layers(ceil_div(problem.k * size_of(problem.dtype), row_bytes)),
      has_skewed_lines(a_major == Major::k && problem.k * size_of(problem.dtype) % row_bytes != 0) {
  for (const EpilogueStep& step : epilogue) {
    epilogue_instructions += step.instructions;
    reads_matrix = reads_matrix || std::ranges::count(step.inputs, EpilogueInput::Kind::matrix,
                                                      &EpilogueInput::kind) > 0;
  }
}

std::optional<ScaleLayout> Work::scales_for(const GemmConfig& config) const {
  return has_block_scales ? std::optional(ScaleLayout(config, is_gated, n)) : std::nullopt;
}

std::int64_t Work::m_of_one() const {
  return batching == Batching::groups ? ceil_div(m, matrices) : m;
}

std::int64_t Work::rows_for(const GemmConfig& config) const {
  return std::max<std::int64_t>(config.is_swapped ? n : m_of_one(), 1);
}

std::int64_t Work::columns_for(const GemmConfig& config) const {
  return std::max<std::int64_t>(config.is_swapped ? m_of_one() : n, 1);
}

double estimate_clocks(const GemmConfig& config, const Work& work) {
  return work.uses_tcgen05 ? estimate_tcgen05_clocks(config, work) : Model(config, work).clocks();
}

}  // namespace warpsmith::kernels::gemms
