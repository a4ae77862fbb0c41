#include "gemm/host/config.hpp"

#include <fmt/core.h>

namespace warpsmith::kernels {

// Tuning files hold this text.
std::string to_string(const GemmConfig& config) {
  std::string text = fmt::format("{}x{}", config.tile_m, config.tile_n);
  text += config.slice_k == 64 ? "" : fmt::format(".k{}", config.slice_k);
  text += config.is_paired ? ".pair" : "";
  if (config.multicast != 1 || config.multicast_a != 1) {
    text += fmt::format(".multicast{}", config.multicast);
    text += config.multicast_a == 1 ? "" : fmt::format("x{}", config.multicast_a);
  }
  text += config.splits == 1 ? "" : fmt::format(".split{}", config.splits);
  text += config.splits_last_wave ? ".last_wave" : "";
  text += config.is_swapped ? ".swapped" : "";
  text += config.is_ping_pong ? ".ping_pong" : "";
  return text + (config.dependent_launch ? "" : ".serial");
}

namespace gemms {
namespace {

using Configs = std::vector<GemmConfig>;

// Two blocks gain most by multicasting the operand with the larger tile. Common widths are also
// listed with the other operand multicast.
void add_with_pairs(Configs& configs, GemmConfig config) {
  configs.push_back(config);
  const bool is_common = config.tile_n % 64 == 0;
  if (is_common || config.tile_n > config.tile_m) {
    configs.emplace_back(config).multicast = 2;
  }
  if (config.tile_n <= config.tile_m) {
    configs.emplace_back(config).multicast_a = 2;
  }
}

void add_whole_tiles(Configs& configs) {
  for (int tile_n = 256; tile_n > 0; tile_n -= 16) {
    add_with_pairs(configs, {128, tile_n});
    add_with_pairs(configs, {64, tile_n});
    if (tile_n >= 96 && tile_n <= most_data_registers) {
      add_with_pairs(configs, {256, tile_n});
    }
  }
  // With only one row of tiles, it takes finer steps to fill the card.
  for (const int tile_n : {56, 40, 24}) {
    configs.push_back({64, tile_n});
  }
  for (const int tile_n : {256, 192, 128}) {
    configs.push_back({.tile_n = tile_n, .multicast = 2, .multicast_a = 2});
  }
  for (const auto& [tile_m, tile_n] : {std::pair{64, 128}, {128, 64}, {64, 64}}) {
    add_with_pairs(configs, {.tile_m = tile_m, .tile_n = tile_n, .slice_k = 128});
  }
  for (const auto& [tile_m, tile_n] : {std::pair{128, 192}, {128, 160}, {128, 128}, {64, 256}}) {
    add_with_pairs(configs, {.tile_m = tile_m, .tile_n = tile_n, .is_ping_pong = true});
  }
  for (const int tile_n : {16, 32, 64}) {
    configs.push_back({.tile_m = 64, .tile_n = tile_n, .is_swapped = true});
  }
}

void add_split_tiles(Configs& configs) {
  for (const int splits : {2, 4, 8}) {
    for (const int tile_n : {128, 64}) {
      configs.push_back({.tile_m = 128, .tile_n = tile_n, .splits = splits});
      configs.push_back({.tile_m = 64, .tile_n = tile_n, .splits = splits});
    }
    for (const int tile_n : {16, 32, 64}) {
      configs.push_back({.tile_m = 64, .tile_n = tile_n, .splits = splits, .is_swapped = true});
    }
  }
  for (const int splits : {2, 4}) {
    for (const int tile_n : {256, 192, 128}) {
      configs.push_back({.tile_n = tile_n, .splits = splits, .splits_last_wave = true});
    }
  }
}

void add_tcgen05_pairs(Configs& configs) {
  for (int tile_n = 256; tile_n > 0; tile_n -= 32) {
    configs.push_back({.tile_n = tile_n, .is_paired = true});
  }
  for (const int tile_n : {256, 128}) {
    configs.push_back({.tile_n = tile_n, .multicast = 2, .is_paired = true});
    configs.push_back({.tile_n = tile_n, .multicast_a = 2, .is_paired = true});
    configs.push_back({.tile_n = tile_n, .slice_k = 128, .is_paired = true});
  }
}

void add_tcgen05_single_blocks(Configs& configs) {
  for (const int tile_m : {128, 64}) {
    for (const int tile_n : {256, 192, 128, 96, 64, 32, 16}) {
      configs.push_back({tile_m, tile_n});
    }
    configs.push_back({.tile_m = tile_m, .tile_n = 64, .slice_k = 128});
    for (const int tile_n : {16, 32, 64}) {
      configs.push_back({.tile_m = tile_m, .tile_n = tile_n, .is_swapped = true});
    }
  }
}

void add_tcgen05_split_tiles(Configs& configs) {
  for (const int splits : {2, 4, 8}) {
    for (const int tile_n : {128, 64}) {
      configs.push_back({.tile_m = band_rows, .tile_n = tile_n, .splits = splits});
    }
    for (const int tile_n : {16, 32, 64}) {
      configs.push_back(
          {.tile_m = band_rows, .tile_n = tile_n, .splits = splits, .is_swapped = true});
    }
  }
}

}  // namespace

const std::vector<GemmConfig>& tcgen05_configs() {
  static const Configs all = [] {
    Configs configs;
    add_tcgen05_pairs(configs);
    add_tcgen05_single_blocks(configs);
    add_tcgen05_split_tiles(configs);
    return configs;
  }();
  return all;
}

const std::vector<GemmConfig>& wgmma_configs() {
  static const Configs all = [] {
    Configs configs;
    add_whole_tiles(configs);
    add_split_tiles(configs);
    return configs;
  }();
  return all;
}

}  // namespace gemms
}  // namespace warpsmith::kernels
