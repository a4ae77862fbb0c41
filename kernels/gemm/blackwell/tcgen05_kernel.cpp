// A persistent, warp-specialized GEMM for Blackwell, made of the tile layer's parts.
//
// In the first warpgroup, one thread feeds a ring of shared-memory stages with TMA, and another
// multiplies them into two accumulators in tensor memory in turn. The second warpgroup runs the
// epilogue on one accumulator while the other is being filled. In a pair, each block loads and
// stores its own part, and the even block multiplies for both.
#include <algorithm>
#include <vector>

#include "gemm/epilogue/output.hpp"
#include "gemm/tma/operand_ring.hpp"
#include "gemm/tma/split_k.hpp"
#include "warpsmith/tile/blackwell.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using tile::ScheduledTile;

constexpr int epilogue_warps = 4;

// What one band's epilogue may spend on loading a matrix ahead.
constexpr int registers_for_inputs = 32;

// What the roles share.
struct Tcgen05Block {
  tile::Builder& k;
  const Variant& variant;
  tile::TensorMemory memory;
  tile::AccumulatorRing accumulators;
  OperandRing operands;
  std::optional<tile::TmaStore> store;
  tile::TileSchedule schedule;
  Output output;
  Expr slices;

  TileDivision division() const { return {k, variant.config, schedule}; }
  void for_each_tile(const TileDivision::DepthBody& body) const {
    division().for_each_tile(slices, body);
  }
};

Tcgen05Block declare_tcgen05_block(tile::Builder& k, const Variant& variant) {
  const GemmConfig& config = variant.config;
  const bool stores_by_tma = variant.store == Store::tma;
  const tile::TensorMemory memory(k, {.is_paired = config.is_paired});
  const tile::AccumulatorRing accumulators(memory, {config.tile_m, config.tile_n});
  const int stages = stages_that_fit(k.ptx().target(), config, stores_by_tma ? epilogue_warps : 0);
  const OperandRing operands(k, variant, {.stages = stages, .feeds_tcgen05 = true});
  std::optional<tile::TmaStore> store;
  if (stores_by_tma) {
    store = tile::TmaStore(k, "c", {config.tile_m, part_columns});
  }
  const tile::TileSchedule schedule = schedule_of(k, variant);
  const Output output(k, variant);
  const Expr slices = k.value(u32, ceil_div(symbol("K"), variant.slice_k()));
  return {k, variant, memory, accumulators, operands, store, schedule, output, slices};
}

void load_tiles(const Tcgen05Block& block) {
  block.k.ptx().comment("Producer");
  block.operands.ring.produce([&](const tile::Pipeline::Producer& producer) {
    block.for_each_tile([&](const ScheduledTile& tile, const Depth& depth) {
      block.operands.load_tile(producer, tile.corner(), depth, block.output.columns());
    });
  });
}

// The thread never waits for a product. Its commits release the stages and publish the sums.
void multiply_tiles(const Tcgen05Block& block) {
  tile::Builder& k = block.k;
  k.ptx().comment("Main loop");
  const tile::Pipeline::Consumer stage = block.operands.ring.consumer();
  const tile::AccumulatorRing::Producer accumulator = block.accumulators.producer();
  const tile::Tile left = tile::mma_operand(k, stage.tile(block.operands.left));
  const tile::Tile right = tile::mma_operand(k, stage.tile(block.operands.right));
  block.for_each_tile([&](const ScheduledTile& /*tile*/, const Depth& depth) {
    const tile::TmemTile sums = accumulator.acquire();
    const Reg slice = k.let(0, "slice");
    const auto take_slice = [&] {
      stage.wait();
      tile::mma_async(k, sums, left, right, slice != 0);
      stage.release();
      stage.advance();
      k.set(slice, slice + 1);
    };
    k.do_while(take_slice, slice < depth.count);
    accumulator.commit();
  });
}

// It takes a tile one part of its columns at a time. A warp has a quarter of the rows, as one or
// two bands of 16, each in the layout that the other GEMMs' epilogues have.
class EpilogueRole {
 public:
  explicit EpilogueRole(const Tcgen05Block& block)
      : k(block.k),
        block_(block),
        bands_(block.variant.config.tile_m / band_rows),
        accumulator_(block.accumulators.consumer()),
        writer_(block.store ? std::optional(block.store->writer()) : std::nullopt) {}

  void run() const {
    block_.division().for_each_whole_tile([&](const ScheduledTile& tile) {
      const Corner corner = tile.corner();
      const tile::TmemTile sums = accumulator_.acquire();
      for (int first = 0; first < block_.variant.out_tile_columns(); first += part_columns) {
        finish_part(sums, corner, first);
      }
    });
    block_.division().with_split_tile([&](const ScheduledTile& tile) { finish_split_tile(tile); });
    if (writer_) {
      writer_->finish();
    }
  }

 private:
  void finish_part(const tile::TmemTile& sums, Corner corner, int first) const {
    const int columns = block_.variant.out_tile_columns();
    const int width = std::min(part_columns, columns - first);
    corner.column = k.let(corner.column + first);
    std::vector<InputReader> inputs;
    inputs.reserve(bands_);
    for (int band = 0; band < bands_; ++band) {
      inputs.push_back(
          block_.output.read_inputs(band_corner(corner, band), width, registers_for_inputs));
    }
    const tile::Tile values = tile::tmem_load(k, sums.columns(first, width));
    std::optional<tile::Tile> up;
    if (block_.variant.is_gated()) {
      up = tile::tmem_load(k, sums.columns(columns + first, width));
    }
    if (first + width == columns) {
      accumulator_.release();
    }
    for (int band = 0; band < bands_; ++band) {
      const std::optional<Regs> of_up = up ? std::optional(band_of(*up, band)) : std::nullopt;
      block_.output.run_epilogue({band_of(values, band), of_up}, inputs[band]);
    }
    store(values, corner, first < block_.variant.columns_by_tma());
  }

  // It has one band. Once its products are done, the stages are free to hold the partial sums.
  void finish_split_tile(const ScheduledTile& tile) const {
    const Corner corner = band_corner(tile.corner(), 0);
    const tile::Tile sums = tile::tmem_load(k, accumulator_.acquire());
    add_up_and_store(k.ptx(), block_.variant, block_.output, sums.regs, corner, block_.operands);
  }

  void store(const tile::Tile& values, const Corner& corner, bool is_for_tma) const {
    const Batching batching = block_.variant.batching;
    const auto store_directly = [&] {
      for (int band = 0; band < bands_; ++band) {
        block_.output.store(band_of(values, band), band_corner(corner, band));
      }
    };
    const auto store_by_tma = [&] {
      writer_->store(values,
                     in_batch(batching == Batching::batches, corner, corner.row, corner.column));
    };
    if (!is_for_tma) {
      store_directly();
    } else if (batching == Batching::groups) {
      // Where a warp's rows cross the end of a group, TMA would overwrite the next group.
      k.if_(band_corner(corner, bands_).row > corner.row_end, store_directly, store_by_tma);
    } else {
      store_by_tma();
    }
  }

  Corner band_corner(Corner corner, int band) const {
    corner.row = k.let(corner.row + k.warp() * (bands_ * warp_rows) + band * warp_rows);
    return corner;
  }

  Regs band_of(const tile::Tile& part, int band) const {
    const int values = part.regs.size() / bands_;
    return part.regs.slice(band * values, values);
  }

  tile::Builder& k;
  const Tcgen05Block& block_;
  int bands_;
  tile::AccumulatorRing::Consumer accumulator_;
  std::optional<tile::TmaStore::Writer> writer_;
};

}  // namespace

void build_tcgen05_kernel(ptx::Builder& raw, const Variant& variant) {
  tile::Builder k(raw, 256);
  raw.maxntid(k.signature().block);
  raw.minnctapersm(blocks_on_a_multiprocessor(variant.config));
  const Tcgen05Block block = declare_tcgen05_block(k, variant);
  k.set_up();
  if (variant.config.dependent_launch) {
    k.wait_for_previous_kernel();
  }
  const auto load_and_multiply = [&] {
    load_tiles(block);
    block.memory.issue([&] { multiply_tiles(block); });
    block.division().with_split_tile([&](const ScheduledTile& /*tile*/) { attend_exchange(raw); });
  };
  const auto finish = [&] {
    raw.comment("Epilogue");
    EpilogueRole(block).run();
  };
  k.specialize({{.body = load_and_multiply}, {.body = finish}});
  block.memory.free();
  k << ptx::ret();
}

}  // namespace warpsmith::kernels::gemms
