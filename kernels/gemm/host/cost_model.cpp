#include "gemm/host/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace warpsmith::kernels::gemms {
namespace {

// "The study" is a benchmark of hand-scheduled PTX kernels, like those in tests/data/study, on an
// H100 80GB HBM3. Its results are in docs/performance.md. Rates are per clock and multiprocessor.

// From NVIDIA's H100 whitepaper. The rate doubles for 8-bit floats, so a layer takes the same time.
constexpr double multiply_adds = 2048;
// The CUDA programming guide: 32 banks of 4 bytes. In the study, this limit explains why 128x128
// is far from the peak, and why 128x192 won no shape.
constexpr double shared_bytes = 128;
// From DeepGEMM's H100 model: L2 bandwidth to a single multiprocessor, and to each when all load.
constexpr double l2_bytes_to_one = 64;
constexpr double l2_bytes_to_each = 47;
// The study: 16x8192x8192 streams 2.9 TB/s, at about 1.7 GHz. This rate is the whole card's.
constexpr double memory_bytes = 1700;
// The study: deferring the store of 64 KiB gains 6% of the 16,384 clocks of a tile with K = 1024.
constexpr double store_bytes = 64;

// The study: multicast gains 2% by saving a third of 128x256's traffic, although that tile is not
// bandwidth-bound. Traffic uses power, which lowers the clock rate.
constexpr double cost_of_hidden_traffic = 1.0 / 12;
// The study, on an H200: 64 blocks stream at 0.87 of cuBLAS, and 128 blocks at 0.96.
constexpr double cost_of_idle_streams = 0.2;
// The study: at 128x8192x8192, the tile that reads B once is the fastest. The size is a guess.
constexpr double cost_of_streaming_twice = 0.05;
// The study: the cost of a ring of three stages instead of four.
constexpr double cost_of_a_short_ring = 0.02;
// cuOccupancyMaxActiveClusters on an H100: 30 clusters of 4.
constexpr double share_for_large_clusters = 120.0 / 132;

// In the SASS, one main-loop iteration has about 48 instructions. At one clock each, the model
// matches the study's time at 4096 cubed, and a K slice of 128 wins at 1024 cubed.
constexpr double clocks_for_a_turn = 48;

// These are estimated from the latencies of wgmma and of a cluster barrier, and not measured.
constexpr double clocks_to_start_a_tile = 300;
constexpr double clocks_to_join_a_block = 400;
constexpr double clocks_to_meet = 1500;

double overlapped(double first, double second) {
  return std::max(first, second) + std::min(first, second) * cost_of_hidden_traffic;
}

class Model {
 public:
  Model(const GemmConfig& config, const Work& work)
      : config_(config),
        work_(work),
        m_(work.batching == Batching::groups ? ceil_div(work.m, work.matrices) : work.m),
        rows_(std::max<std::int64_t>(config.is_swapped ? work.n : m_, 1)),
        columns_(std::max<std::int64_t>(config.is_swapped ? m_ : work.n, 1)),
        elements_(config.tile_m * config.tile_n) {
    deal_tiles();
  }

  Estimate estimate() const {
    const double whole_layers = layers_of(1);
    const double split_layers = layers_of(config_.splits);
    const double layers = whole_waves_ * whole_layers + split_waves_ * split_layers;
    const double between = clocks_between_tiles(whole_layers * clocks_for_a_layer());
    const double computing = layers * clocks_for_a_layer() + whole_waves_ * between;
    const double loading = clocks_to_load();

    const double useful = static_cast<double>(work_.matrices * rows_) *
                          static_cast<double>(columns_) * static_cast<double>(work_.layers) * 64 /
                          multiply_adds;
    const double epilogues = config_.is_ping_pong ? 0 : whole_waves_ * clocks_for_epilogue();
    return {overlapped(computing, loading) + exposed_clocks(),
            useful / work_.multiprocessors / (layers * clocks_to_multiply() + epilogues),
            is_starved(layers, loading)};
  }

 private:
  bool is_starved(double layers, double loading) const {
    // The study: 64x128 needs more than L2 gives, and still wins as one wave with K = 1024, where
    // starting and storing take much of the time.
    const bool has_won =
        config_.tile_m == 64 && config_.tile_n == 128 && layers == 16 && whole_waves_ == 1;
    return l2_traffic() / clocks_to_multiply() > l2_bytes_to_one && !has_won &&
           layers * clocks_to_fill() > loading;
  }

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
    return (left / config_.multicast_a + right / config_.multicast) * row_bytes;
  }

  double clocks_to_fill() const {
    const double card_rate = l2_bytes_to_each * work_.multiprocessors;
    return l2_traffic() / std::min(l2_bytes_to_one, card_rate / busy_);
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
    clocks += clocks_for_a_turn / layers_in_stage(config_);
    // With only one warpgroup, the tensor cores are idle while it adds the promoted sums.
    clocks += work_.promotes && consumer_warpgroups(config_) == 1 ? config_.tile_n : 0;
    return clocks * (stage_count(config_, true) < 4 ? 1 + cost_of_a_short_ring : 1);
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
    return lines * static_cast<double>(work_.layers) * row_bytes / memory_bytes *
           (1 + idle * cost_of_idle_streams + (m_ > height ? cost_of_streaming_twice : 0));
  }

  // The time that cannot overlap with loads: the last tile's store, and cluster synchronization.
  double exposed_clocks() const {
    const double exchanging = 2 * elements_ * size_of(f32) / store_bytes;
    const double share = (clocks_for_epilogue() + clocks_to_store(out_columns())) / config_.splits;
    const double splitting = clocks_to_start_a_tile + clocks_to_meet + exchanging + share;
    const double joining = (cluster_blocks(config_) - 1) * clocks_to_join_a_block;
    return split_waves_ > 0 ? split_waves_ * splitting : joining + clocks_to_store(out_columns());
  }

  const GemmConfig& config_;
  const Work& work_;
  std::int64_t m_;     // The M of one matrix, or of the average group.
  std::int64_t rows_;  // M, or N in a swapped configuration.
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
      is_gated(has_gate(epilogue)),
      promotes(size_of(problem.dtype) == 1 && !problem.fast_accumulation),
      out_bytes(size_of(out_dtype_of(problem))),
      layers(ceil_div(problem.k * size_of(problem.dtype), row_bytes)) {
  for (const EpilogueStep& step : epilogue) {
    epilogue_instructions += step.instructions;
    reads_matrix = reads_matrix || std::ranges::count(step.inputs, EpilogueInput::Kind::matrix,
                                                      &EpilogueInput::kind) > 0;
  }
}

Estimate estimate(const GemmConfig& config, const Work& work) {
  return Model(config, work).estimate();
}

}  // namespace warpsmith::kernels::gemms
