// What the producer and the consumers of the wgmma kernel share.
#pragma once

#include "gemm/epilogue/output.hpp"
#include "gemm/hopper/tma_operand.hpp"

namespace warpsmith::kernels::gemms {

/// The slices of K that a block takes of one tile.
struct Depth {
  std::optional<Reg> first;
  Reg count;
};

struct WgmmaBlock {
  /// Declares the parameters and the shared memory.
  WgmmaBlock(ptx::Builder& k, const Variant& variant);

  Depth whole_depth() const { return {std::nullopt, slices}; }
  /// Emits this block's share of a tile that its cluster splits.
  Depth split_depth() const;

  /// How many blocks, including this one, read what it loads. Their ranks are `rank ^ i`.
  int sharers() const { return config.multicast + config.multicast_a - 1; }

  /// A multiprocessor has 65,536 registers. The producer gives up what large sums need.
  bool trades_registers() const;
  int producer_registers() const;
  int consumer_registers() const;

  ptx::Builder& k;
  const Variant& variant;
  const GemmConfig& config;
  TmaOperand left;
  TmaOperand right;
  std::optional<Reg> c_map;
  Reg slices;
  Reg warp;
  Reg lane;
  TileSchedule schedule;
  Output output;
  int layer_bytes;  ///< The left operand's lines, and then the right one's.
  int stage_bytes;
  int stage_count;
  Reg stages;  ///< The consumers' staging buffers follow them.
  ptx::MbarrierRing ring;
  /// In ping-pong, the first consumer warpgroup waits for its turn on this ring's one `empty`
  /// barrier, and the second on its `full` one.
  std::optional<ptx::MbarrierRing> turns;
};

/// These emit the code of the producer warpgroup and of the consumer warpgroups.
void produce(const WgmmaBlock& block);
void consume(const WgmmaBlock& block);

}  // namespace warpsmith::kernels::gemms
