// A persistent, warp-specialized GEMM.
//
// One thread of the first warpgroup feeds a ring of shared-memory stages with TMA. The other
// warpgroups multiply with wgmma. They share each tile, and store the one before it as they go, or
// in ping-pong they take whole tiles in turn.
#include <algorithm>

#include "common/hopper_parts.hpp"
#include "gemm/hopper/tile_store.hpp"
#include "gemm/hopper/wgmma_block.hpp"

namespace warpsmith::kernels::gemms {
namespace {

constexpr int most_stages = 12;

// The driver keeps 1 KiB of shared memory for each block, and the barriers need under 1 KiB.
constexpr int block_overhead_bytes = 2 * 1024;

// A swapped kernel is memory-bound. Leaving room for two blocks lets the next launch start early.
int blocks_on_a_multiprocessor(const GemmConfig& config) {
  return config.is_swapped ? 2 : 1;
}

int staging_bytes(const GemmConfig& config, bool stores_by_tma) {
  return stores_by_tma ? 4 * consumer_warpgroups(config) * TileStore::bytes_for_a_warp : 0;
}

void set_up_barriers(const WgmmaBlock& block) {
  ptx::Builder& k = block.k;
  k.if_(ptx::tid.x == 0, [&] {
    k << ptx::prefetch.tensormap(mem(block.left.map()));
    k << ptx::prefetch.tensormap(mem(block.right.map()));
    if (block.c_map) {
      k << ptx::prefetch.tensormap(mem(*block.c_map));
    }
    // Multicast writes a stage in several blocks, so it is empty only when all have read it.
    block.ring.init(1, block.sharers() * 4 * warpgroups_in_tile(block.config));
    if (block.turns) {
      block.turns->init(4, 4);
    }
    k << ptx::fence.mbarrier_init.release.cluster();
  });
  wait_for_barrier_setup(k, block.sharers() > 1);
}

}  // namespace

int stage_count(const GemmConfig& config, bool stores_by_tma) {
  static const auto multiprocessor_shared_bytes =
      static_cast<int>(Target("sm_90a").limits().shared_bytes);
  const int usable = multiprocessor_shared_bytes / blocks_on_a_multiprocessor(config) -
                     block_overhead_bytes - staging_bytes(config, stores_by_tma);
  const int stage_bytes = layers_in_stage(config) * (config.tile_m + config.tile_n) * row_bytes;
  return std::min(usable / stage_bytes, most_stages);
}

WgmmaBlock::WgmmaBlock(ptx::Builder& k, const Variant& variant)
    : k(k),
      variant(variant),
      config(variant.config),
      left(k, variant, false),
      right(k, variant, true),
      c_map(variant.store == Store::tma ? std::optional(TileStore::declare_map(k, variant))
                                        : std::nullopt),
      slices(k.load_param(u32, "slices", ceil_div(symbol("K"), variant.slice_k()))),
      warp(uniform_warp_index(k)),
      lane(k.let(ptx::tid.x % 32, "lane")),
      schedule(k, variant),
      output(k, variant, schedule.columns()),
      layer_bytes(left.bytes() + right.bytes()),
      stage_bytes(layers_in_stage(config) * layer_bytes),
      stage_count(gemms::stage_count(config, c_map.has_value())),
      stages(k.let(k.dynamic_shared(
                       stage_count * stage_bytes + staging_bytes(config, c_map.has_value()), 1024),
                   "stages")),
      ring(k, stage_count) {
  if (config.is_ping_pong) {
    turns.emplace(k, 1);
  }
}

Depth WgmmaBlock::split_depth() const {
  const Reg first = k.let(schedule.rank() * slices / config.splits, "first_slice");
  return {first, k.let((schedule.rank() + 1) * slices / config.splits - first, "own_slices")};
}

bool WgmmaBlock::trades_registers() const {
  return consumer_warpgroups(config) == 2 && accumulators(config, variant.promotes) > 64;
}

// The GEMM study (docs/performance.md) used 40 producer and 232 consumer registers. If the epilogue
// reads tensors, the consumers need as many as they can get.
int WgmmaBlock::producer_registers() const {
  return output.reads_tensors() ? 24 : 40;
}

// The three warpgroups start with 168 each.
int WgmmaBlock::consumer_registers() const {
  return (3 * 168 - producer_registers()) / 2;
}

void build_wgmma_kernel(ptx::Builder& k, const Variant& variant) {
  const WgmmaBlock block(k, variant);
  const int threads = 128 * (1 + consumer_warpgroups(variant.config));
  k.signature().block = {static_cast<std::uint32_t>(threads)};
  k.maxntid(k.signature().block);
  k.minnctapersm(blocks_on_a_multiprocessor(variant.config));
  set_up_barriers(block);
  if (variant.config.dependent_launch) {
    // Everything before this point overlaps the end of the previous kernel.
    k << ptx::griddepcontrol.wait();
    k << ptx::griddepcontrol.launch_dependents();
  }
  k.if_(block.warp / 4 == 0, [&] { produce(block); }, [&] { consume(block); });
  k << ptx::ret();
}

}  // namespace warpsmith::kernels::gemms
