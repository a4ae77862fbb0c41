// The configurations of the wgmma and tcgen05 kernels, and the quantities derived from them.
#pragma once

#include <vector>

#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::kernels::gemms {

/// One wgmma has this many rows, which are called a band here.
inline constexpr int band_rows = 64;

/// A TMA store takes this many columns, which are called a part.
inline constexpr int part_columns = 64;

/// Every configuration that a kernel can be built in, each with a dependent launch.
const std::vector<GemmConfig>& wgmma_configs();
const std::vector<GemmConfig>& tcgen05_configs();

inline int blocks_in_product(const GemmConfig& config) {
  return config.is_paired ? 2 : 1;
}

/// The tiles of a cluster that lie one below the other.
inline int cluster_rows(const GemmConfig& config) {
  return config.multicast * blocks_in_product(config);
}

inline int cluster_blocks(const GemmConfig& config) {
  return cluster_rows(config) * config.multicast_a * config.splits;
}

inline int consumer_warpgroups(const GemmConfig& config) {
  return config.tile_m > band_rows || config.is_ping_pong ? 2 : 1;
}

/// A swapped kernel is memory-bound. Leaving room for two blocks lets the next launch start early.
inline int blocks_on_a_multiprocessor(const GemmConfig& config) {
  return config.is_swapped ? 2 : 1;
}

/// The number of warpgroups that work on one tile.
inline int warpgroups_in_tile(const GemmConfig& config) {
  return config.is_ping_pong ? 1 : consumer_warpgroups(config);
}

inline int bands_in_warpgroup(const GemmConfig& config) {
  return config.tile_m / band_rows / warpgroups_in_tile(config);
}

/// A stage holds this many layers, each 128 bytes deep along K, which is the swizzle's span.
inline int layers_in_stage(const GemmConfig& config) {
  return config.slice_k / 64;
}

/// The rows of both operands that one block holds.
inline int lines_in_stage(const GemmConfig& config) {
  return config.tile_m + config.tile_n / blocks_in_product(config);
}

/// A thread's registers for sums. Promotion takes a second set.
inline int accumulators(const GemmConfig& config, bool promotes) {
  return bands_in_warpgroup(config) * config.tile_n / 2 * (promotes ? 2 : 1);
}

/// The registers that a consumer can give to sums and to other data of the tile's size.
inline constexpr int most_data_registers = 192;

/// Whether a finished tile can stay in registers, rounded to 16 bits, while the next is computed.
/// Ping-pong does not need this, because the other warpgroup keeps the tensor cores busy.
inline bool can_defer_store(const GemmConfig& config, bool promotes, int out_columns) {
  const int packed = bands_in_warpgroup(config) * (out_columns / part_columns) * part_columns / 4;
  return !config.is_ping_pong && accumulators(config, promotes) + packed <= most_data_registers;
}

/// Whether the blocks loop over tiles. Otherwise, each cluster has one.
inline bool is_persistent(const GemmConfig& config) {
  return config.splits == 1 || config.splits_last_wave;
}

}  // namespace warpsmith::kernels::gemms
