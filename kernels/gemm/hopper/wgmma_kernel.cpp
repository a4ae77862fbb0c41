// A persistent, warp-specialized GEMM, made of the tile layer's parts.
//
// One thread of the first warpgroup feeds a ring of shared-memory stages with TMA. The other
// warpgroups multiply with wgmma. They share each tile, and store the one before it as they go, or
// in ping-pong they take whole tiles in turn. If there are block scales, the first warpgroup's
// second warp loads them.
#include "gemm/epilogue/output.hpp"
#include "gemm/hopper/block_scales.hpp"
#include "gemm/tma/operand_ring.hpp"
#include "gemm/tma/split_k.hpp"
#include "warpsmith/tile/hopper.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using tile::ScheduledTile;
using tile::Tile;
using Body = tile::Builder::Body;

// ptxas interleaves the epilogues of many elements, and spills unless this many registers are free.
constexpr int epilogue_registers = 16;

// What the producer and the consumers share.
struct Block {
  tile::Builder& k;
  const Variant& variant;
  const GemmConfig& config;
  OperandRing operands;
  std::optional<tile::TmaStore> store;
  tile::TileSchedule schedule;
  Output output;
  Expr slices;
  // In ping-pong, the first consumer waits for its turn on this ring's one `empty` barrier, and the
  // second on its `full` one.
  std::optional<ptx::MbarrierRing> turns;
  std::optional<ScaleRing> scales;
};

Block declare_block(tile::Builder& k, const Variant& variant) {
  const GemmConfig& config = variant.config;
  const OperandRing operands(
      k, variant,
      {.stages = stage_count(config, variant.store == Store::tma, variant.scales),
       .consumer_warps = 4 * warpgroups_in_tile(config)});
  std::optional<tile::TmaStore> store;
  if (variant.store == Store::tma) {
    const tile::Shape shape = {bands_in_warpgroup(config) * band_rows, variant.columns_by_tma()};
    const bool defers = can_defer_store(config, variant.promotes, variant.out_tile_columns());
    store = tile::TmaStore(k, "c", shape, {.is_deferred = defers});
  }
  const tile::TileSchedule schedule = schedule_of(k, variant);
  const Output output(k, variant);
  const Expr slices = k.value(u32, ceil_div(symbol("K"), variant.slice_k()));
  std::optional<ptx::MbarrierRing> turns;
  if (config.is_ping_pong) {
    turns.emplace(k.ptx(), 1, "turns", Location::here());
  }
  std::optional<ScaleRing> scales;
  if (variant.scales) {
    scales.emplace(k, variant);
  }
  return {k, variant, config, operands, store, schedule, output, slices, turns, scales};
}

void produce(const Block& block) {
  tile::Builder& k = block.k;
  const TileDivision division(k, block.config, block.schedule);
  const auto load_operands = [&] {
    block.operands.ring.produce([&](const tile::Pipeline::Producer& producer) {
      division.for_each_tile(block.slices, [&](const ScheduledTile& tile, const Depth& depth) {
        block.operands.load_tile(producer, tile.corner(), depth, block.output.columns());
      });
    });
  };
  const auto load_scales = [&] {
    const ScaleRing::Producer producer(*block.scales);
    division.for_each_tile(block.slices, [&](const ScheduledTile& tile, const Depth& depth) {
      producer.load_tile(tile.corner(), depth, block.output.columns());
    });
    producer.finish();
  };
  k.ptx().comment("Producer");
  k.if_(block.scales ? k.warp() == 1 : Expr(false), load_scales, load_operands);
  division.with_split_tile([&](const ScheduledTile& /*tile*/) { attend_exchange(k.ptx()); });
}

struct Consumer {
  tile::Builder& k;
  const Block& block;
  Expr place;  // This warpgroup's place among those that share a tile.
  Tile sums;
  tile::Pipeline::Consumer stage;
  Tile left;  // This warpgroup's rows, in the current stage.
  Tile right;
  std::optional<tile::TmaStore::Writer> writer;
  std::optional<ScaleRing::Consumer> scales;

  void run() const {
    const TileDivision division(k, block.config, block.schedule);
    if (block.turns) {
      take_tiles_in_turn(*block.turns);
    } else {
      division.for_each_whole_tile([&](const ScheduledTile& tile) { take_tile(tile, [] {}); });
    }
    division.with_split_tile(
        [&](const ScheduledTile& tile) { take_split_tile(tile, division.share_of(block.slices)); });
    if (writer) {
      writer->finish();
    }
  }

  // Unless it accumulates, the first wgmma overwrites the sums, so nothing has to clear them.
  void multiply_slice(const Tile& into, const Expr& accumulates) const {
    stage.wait();
    tile::mma_async(k, into, left, right, accumulates);
  }

  // `meanwhile` is overlapped with the last slice's wgmma, except when the sums are promoted.
  void sum(const Expr& slices, const Body& meanwhile) const {
    k.ptx().comment("Main loop");
    if (block.variant.promotes) {
      sum_with_promotion(slices);
      flush();
      meanwhile();
      return;
    }
    const Reg slice = k.let(0, "slice");
    const auto take_slice = [&] {
      const Reg is_later_slice = k.let(slice != 0);
      multiply_slice(sums, is_later_slice);
      // This slice stays in flight, so the tensor cores never rest. The one before is done.
      tile::wait_for_mma(k, 1);
      stage.release_previous(is_later_slice);
      store_some(slice);
      stage.advance();
      k.set(slice, slice + 1);
    };
    k.do_while(take_slice, slice < slices);
    flush();
    meanwhile();
    tile::wait_for_mma(k);
    stage.release_previous();
  }

  // While one warpgroup adds its partial sums, the other uses the tensor cores. Block scales are
  // read while the wgmma runs, and turn each add into a multiply-add.
  void sum_with_promotion(const Expr& slices) const {
    const Tile partial = k.registers(f32, sums.fragment.value());
    tile::assign(k, sums, [](int /*value*/) { return Expr(0.0); });
    if (scales) {
      scales->start_tile();
    }
    k.for_(0, slices, 1, [&](Reg slice) {
      multiply_slice(partial, false);
      const std::vector<Reg> factors = scales ? scales->read(slice, slices) : std::vector<Reg>();
      store_some(slice);
      tile::wait_for_mma(k);
      stage.release();
      tile::assign(k, sums, [&](int value) {
        return scales ? math::fma(partial.regs[value], factors[value], sums.regs[value])
                      : sums.regs[value] + partial.regs[value];
      });
      stage.advance();
    });
  }

  void store_some(Reg slice) const {
    if (writer) {
      writer->store_some(slice);
    }
  }

  void flush() const {
    if (writer) {
      writer->flush();
    }
  }

  void take_tile(const ScheduledTile& tile, const Body& after_last_wgmma) const {
    Corner corner;
    std::optional<InputReader> inputs;
    sum(block.slices, [&] {
      after_last_wgmma();
      corner = warpgroup_corner(tile);
      inputs.emplace(read_inputs(corner, 0));
    });
    for (int band = 0; band < bands_in_warpgroup(block.config); ++band) {
      if (band > 0) {
        inputs.emplace(read_inputs(corner, band));
      }
      finish_band(band, inputs.value());
    }
    if (writer) {
      store_by_tma(*writer, corner);
    }
  }

  // Taking turns also keeps a warpgroup from waiting on a stage a full trip around the ring ahead,
  // where it would mistake an older phase of the same parity for the one that it needs.
  void take_tiles_in_turn(const ptx::MbarrierRing& turns) const {
    const Expr order = k.warpgroup();
    const Reg own = k.let(select(order == 0, turns.empty(0), turns.full(0)));
    const Reg other = k.let(select(order == 0, turns.full(0), turns.empty(0)));
    const Reg phase = k.let(1 - order, "turn_phase");
    const auto pass_turn = [&] {
      k.ptx().when(k.thread(tile::Scope::warp) == 0)
          << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(other));
    };
    const tile::TileRange all = block.schedule.own_range();
    const tile::TileRange every_other = {all.first + order * all.step, all.step * 2};
    stage.skip(order * block.slices);
    block.schedule.for_each_tile(every_other, [&](const ScheduledTile& tile) {
      ptx::mbarrier_wait(k.ptx(), own, phase);
      k.set(phase, phase ^ 1);
      take_tile(tile, pass_turn);
      stage.skip(block.slices);
    });
  }

  void take_split_tile(const ScheduledTile& tile, const Depth& depth) const {
    Corner corner;
    sum(depth.count, [&] { corner = warp_corner(warpgroup_corner(tile), 0); });
    add_up_and_store(k.ptx(), block.variant, block.output, sums.regs, corner, block.operands);
  }

  Corner warpgroup_corner(const ScheduledTile& tile) const {
    Corner corner = tile.corner();
    corner.row = k.let(corner.row + place * sums.shape.rows);
    return corner;
  }

  Corner warp_corner(Corner corner, int band) const {
    corner.row = k.let(corner.row + k.warp() % 4 * warp_rows + band * band_rows);
    return corner;
  }

  InputReader read_inputs(const Corner& corner, int band) const {
    const int taken = accumulators(block.config, block.variant.promotes) + epilogue_registers;
    return block.output.read_inputs(warp_corner(corner, band), block.variant.out_tile_columns(),
                                    most_data_registers - taken);
  }

  // A thread's sums for some columns of one band.
  Regs sums_of(int band, int first_column, int columns) const {
    return sums.regs.slice((band * block.config.tile_n + first_column) / 2, columns / 2);
  }

  // Runs the epilogue, and stores the columns that TMA will not.
  void finish_band(int band, InputReader& inputs) const {
    const int columns = block.variant.out_tile_columns();
    const std::optional<Regs> up =
        block.variant.is_gated() ? std::optional(sums_of(band, columns, columns)) : std::nullopt;
    block.output.run_epilogue({sums_of(band, 0, columns), up}, inputs);
    if (const int by_tma = block.variant.columns_by_tma(); by_tma < columns) {
      Corner rest = inputs.corner();
      rest.column = k.let(rest.column + by_tma);
      block.output.store(sums_of(band, by_tma, columns - by_tma), rest);
    }
  }

  void store_by_tma(const tile::TmaStore::Writer& to, const Corner& corner) const {
    const int columns = block.variant.columns_by_tma();
    const auto value = [&](int index) {
      return Expr(sums_of(index / (columns / 2), 0, columns)[index % (columns / 2)]);
    };
    const auto store = [&] {
      const bool has_batch = block.variant.batching == Batching::batches;
      to.store_after_flush(value, in_batch(has_batch, corner, corner.row, corner.column));
    };
    if (block.variant.batching != Batching::groups) {
      store();
      return;
    }
    // Where a warp's rows cross the end of a group, TMA would overwrite the next group.
    const Corner last = warp_corner(corner, bands_in_warpgroup(block.config) - 1);
    const auto store_directly = [&] {
      for (int band = 0; band < bands_in_warpgroup(block.config); ++band) {
        block.output.store(sums_of(band, 0, columns), warp_corner(corner, band));
      }
    };
    k.if_(last.row + warp_rows > last.row_end, store_directly, store);
  }
};

void consume(const Block& block) {
  tile::Builder& k = block.k;
  k.ptx().comment("Consumers");
  const tile::Shape shape = {bands_in_warpgroup(block.config) * band_rows, block.config.tile_n};
  const Tile sums = tile::accumulator(k, tile::Scope::warpgroup, shape);
  const tile::Pipeline::Consumer stage = block.operands.ring.consumer();
  const auto writer = block.store ? std::optional(block.store->writer()) : std::nullopt;
  const Expr place = warpgroups_in_tile(block.config) == 1 ? Expr(0) : k.warpgroup();
  const tile::Shape own_rows = {shape.rows, block.variant.slice_k()};
  const Tile left = tile::mma_operand(k, stage.tile(block.operands.left).tile(own_rows, place, 0));
  const Tile right = tile::mma_operand(k, stage.tile(block.operands.right));
  const auto scales =
      block.scales ? std::optional<ScaleRing::Consumer>(*block.scales) : std::nullopt;
  Consumer{k, block, place, sums, stage, left, right, writer, scales}.run();
}

// Three warpgroups start with 168 registers each, and the producer gives up what large sums need.
// If the epilogue reads tensors, the consumers need as many as they can get.
std::pair<int, int> producer_and_consumer_registers(const Block& block) {
  if (consumer_warpgroups(block.config) == 1 ||
      accumulators(block.config, block.variant.promotes) <= 64) {
    return {0, 0};
  }
  return block.output.reads_tensors() ? std::pair(24, 240) : std::pair(40, 232);
}

}  // namespace

int stage_count(const GemmConfig& config, bool stores_by_tma,
                const std::optional<ScaleLayout>& scales) {
  static const Target hopper("sm_90a");
  return stages_that_fit(hopper, config, stores_by_tma ? 4 * consumer_warpgroups(config) : 0,
                         scales ? scales->bytes() : 0);
}

void build_wgmma_kernel(ptx::Builder& raw, const Variant& variant) {
  const int consumers = consumer_warpgroups(variant.config);
  tile::Builder k(raw, 128 * (1 + consumers));
  raw.maxntid(k.signature().block);
  raw.minnctapersm(blocks_on_a_multiprocessor(variant.config));
  const Block block = declare_block(k, variant);
  k.set_up([&] {
    if (block.turns) {
      block.turns->init(4, 4);
    }
    if (block.scales) {
      block.scales->init();
    }
  });
  if (variant.config.dependent_launch) {
    k.wait_for_previous_kernel();
  }
  const auto [of_producer, of_consumers] = producer_and_consumer_registers(block);
  k.specialize({{1, of_producer, [&] { produce(block); }},
                {consumers, of_consumers, [&] { consume(block); }}});
  k << ptx::ret();
}

}  // namespace warpsmith::kernels::gemms
