// Estimates the tcgen05 kernel's run time. None of the constants is fitted to times on a GPU.
#include <algorithm>
#include <cmath>

#include "gemm/host/cost_model.hpp"

namespace warpsmith::kernels::gemms {
namespace {

// Rates are for one clock and one multiprocessor, unless they say otherwise.
namespace b200 {

// From NVIDIA's peak figures. The rate doubles for 8-bit floats, so a layer takes the same time.
constexpr double multiply_adds = 4096;
constexpr double memory_bytes_of_card = 4300;
// When all load, L2 is assumed to just keep up with pairs that multiply the widest tile.
constexpr double l2_bytes_to_each = 64;

// These are assumed to be about what they are on Hopper.
constexpr double l2_bytes_to_one = 110;
constexpr double shared_bytes = 160;
constexpr double store_bytes = 41;
constexpr double share_for_large_clusters = 0.9;
constexpr double cost_of_traffic = 0.05;
constexpr double clocks_for_a_missing_line = 5;
constexpr double clocks_to_join_a_block = 700;
constexpr double clocks_to_meet = 1000;
constexpr double exchanged_bytes = 13;

// The issuing thread runs about 50 instructions for each stage.
constexpr double clocks_to_issue_a_stage = 100;

}  // namespace b200

class Tcgen05Model {
 public:
  Tcgen05Model(const GemmConfig& config, const Work& work)
      : config_(config),
        work_(work),
        rows_(work.rows_for(config)),
        columns_(work.columns_for(config)) {
    const int blocks = cluster_blocks(config);
    const double usable = work.multiprocessors * (blocks > 2 ? b200::share_for_large_clusters : 1);
    const double tiles =
        static_cast<double>(work.matrices) *
        static_cast<double>(ceil_div(rows_, config.tile_m * cluster_rows(config)) *
                            ceil_div(columns_, config.tile_n * config.multicast_a));
    waves_ = std::ceil(tiles / std::max(std::floor(usable / blocks), 1.0));
    busy_ = tiles * blocks / waves_;
  }

  // In a persistent block, each epilogue but the last overlaps the next tile's main loop.
  double clocks() const {
    const int in_stage = layers_in_stage(config_);
    const auto layers =
        static_cast<double>(ceil_div(work_.layers, in_stage * config_.splits) * in_stage);
    const double main_loop = layers * clocks_for_a_layer();
    const double ending = clocks_for_epilogue() / config_.splits + clocks_to_exchange();
    const double later_wave =
        is_persistent(config_) ? std::max(main_loop, ending) : main_loop + ending;
    const double computing = main_loop + (waves_ - 1) * later_wave;
    const int joined = cluster_rows(config_) * config_.multicast_a - 1;
    const double starting = in_stage * clocks_to_fill() + joined * b200::clocks_to_join_a_block;
    return starting + std::max(computing, clocks_to_read_memory()) + ending;
  }

 private:
  double l2_traffic() const {
    const int lines = config_.tile_m / config_.multicast_a + config_.tile_n / cluster_rows(config_);
    return lines * row_bytes;
  }

  // TMA is slow with a box that is taller than its matrix.
  double clocks_to_fill() const {
    const double rate =
        std::min(b200::l2_bytes_to_one, b200::l2_bytes_to_each * work_.multiprocessors / busy_);
    const auto missing = static_cast<double>(std::max<std::int64_t>(config_.tile_m - rows_, 0) +
                                             std::max<std::int64_t>(config_.tile_n - columns_, 0));
    return std::max(l2_traffic() / rate, missing * b200::clocks_for_a_missing_line);
  }

  // A product of 64 rows takes as long as one of 128. TMA writes each line of a stage to shared
  // memory, and the tensor cores read it once. Traffic that hides behind them still uses power.
  double clocks_for_a_layer() const {
    const double multiplying = 128 * config_.tile_n * 64 / b200::multiply_adds;
    const double in_shared_memory = 2 * lines_in_stage(config_) * row_bytes / b200::shared_bytes;
    const double issuing = b200::clocks_to_issue_a_stage / layers_in_stage(config_);
    return std::max({multiplying, in_shared_memory, issuing, clocks_to_fill()}) +
           l2_traffic() / b200::l2_bytes_to_one * b200::cost_of_traffic;
  }

  // Each of four warps issues one instruction a clock, for 32 elements.
  double clocks_for_epilogue() const {
    const double elements = config_.tile_m * config_.tile_n;
    const double stored = elements / (work_.is_gated ? 2 : 1) * work_.out_bytes;
    return elements / 128 * (1 + work_.epilogue_instructions) + stored / b200::store_bytes;
  }

  double clocks_to_exchange() const {
    const double bytes = config_.tile_m * config_.tile_n * size_of(f32);
    return config_.splits > 1 ? b200::clocks_to_meet + bytes / b200::exchanged_bytes : 0;
  }

  double clocks_to_read_memory() const {
    const auto lines = static_cast<double>(work_.matrices) * static_cast<double>(rows_ + columns_);
    return lines * static_cast<double>(work_.layers) * row_bytes / b200::memory_bytes_of_card;
  }

  const GemmConfig& config_;
  const Work& work_;
  std::int64_t rows_;
  std::int64_t columns_;
  double waves_ = 0;
  double busy_ = 0;  // The average number of busy multiprocessors.
};

}  // namespace

double estimate_tcgen05_clocks(const GemmConfig& config, const Work& work) {
  return Tcgen05Model(config, work).clocks();
}

}  // namespace warpsmith::kernels::gemms
