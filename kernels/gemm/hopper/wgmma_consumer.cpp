// The warpgroups that multiply.
#include "gemm/hopper/split_k.hpp"
#include "gemm/hopper/tile_store.hpp"
#include "gemm/hopper/wgmma_block.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using ptx::Mod;
using Body = ptx::Builder::Body;

constexpr int steps_in_layer = 4;

// ptxas interleaves the epilogues of many elements, and spills unless this many registers are free.
constexpr int epilogue_registers = 16;

class Consumer {
 public:
  explicit Consumer(const WgmmaBlock& block)
      : k(block.k),
        block_(block),
        variant_(block.variant),
        config_(block.config),
        ring_(block.ring),
        bands_(bands_in_warpgroup(config_)),
        warpgroup_(k.let(block.warp / 4 - 1, "consumer")),
        first_band_(k.let(config_.is_ping_pong ? Expr(0) : warpgroup_ * bands_, "first_band")),
        left_(k, block.stages + first_band_ * panel_bytes, block.left.layout()),
        right_(k, block.stages + block.left.bytes(), block.right.layout()),
        accumulator_(k.regs(f32, bands_ * config_.tile_n / 2, "acc")),
        products_(variant_.promotes ? k.regs(f32, accumulator_.size(), "partial") : accumulator_),
        at_(ring_.consumer()),
        releases_(k.let(block.lane < block.sharers(), "releases")),
        first_empty_(k.let(ring_.empty(0), "first_empty")) {
    // The first wgmma ignores these values. But if the registers are undefined, ptxas 12.2 to 12.8
    // makes every wgmma wait for the one before.
    for (const Reg product : products_) {
      k.set(product, 0.0);
    }
    if (block.sharers() > 1) {
      const Reg sharer = k.let(block.schedule.rank() ^ select(releases_, block.lane, 0));
      k << ptx::mapa.shared_cluster.u32(first_empty_, first_empty_, sharer);
    }
    if (block.c_map) {
      const Expr buffers = (block.warp - 4) * TileStore::bytes_for_a_warp + block.stages +
                           block.stage_count * block.stage_bytes;
      store_.emplace(k, variant_, block.output, *block.c_map, buffers, block.lane);
    }
  }

  void run() const {
    if (config_.is_ping_pong) {
      take_tiles_in_turn();
    } else if (is_persistent(config_)) {
      block_.schedule.for_each_tile([&] { take_whole_tile([] {}); });
    }
    if (config_.splits > 1) {
      block_.schedule.with_split_tile([&] { take_split_tile(); }, [&] { flush(); });
    } else {
      flush();
    }
    if (store_) {
      store_->wait_until_read();
    }
  }

 private:
  Regs band_of(Regs sums, int band) const {
    return sums.slice(band * config_.tile_n / 2, config_.tile_n / 2);
  }

  void flush() const {
    if (store_) {
      store_->flush();
    }
  }

  // Taking turns also keeps a warpgroup from waiting on a stage a full trip around the ring ahead,
  // where it would mistake an older phase of the same parity for the one that it needs.
  void take_tiles_in_turn() const {
    const Expr is_first = warpgroup_ == 0;
    const Reg own = k.let(select(is_first, block_.turns->empty(0), block_.turns->full(0)));
    const Reg other = k.let(select(is_first, block_.turns->full(0), block_.turns->empty(0)));
    const Reg phase = k.let(1 - warpgroup_, "turn_phase");
    skip_stages(warpgroup_ * block_.slices);
    block_.schedule.for_every_other_tile(warpgroup_, [&] {
      ptx::mbarrier_wait(k, own, phase);
      k.set(phase, phase ^ 1);
      take_whole_tile([&] {
        k.when(block_.lane == 0) << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(other));
      });
      skip_stages(block_.slices);
    });
  }

  void skip_stages(const Expr& count) const {
    const Reg ahead = k.let(at_.stage + count);
    const Reg laps = k.let(ahead / block_.stage_count);
    k.set(at_.stage, ahead - laps * block_.stage_count);
    k.set(at_.phase, at_.phase ^ (laps & 1));
  }

  void take_whole_tile(const Body& after_last_wgmma) const {
    std::optional<InputReader> inputs;
    Tile corner;
    sum(block_.slices, [&] {
      after_last_wgmma();
      flush();
      corner = warp_corner();
      inputs.emplace(read_inputs(corner));
    });
    finish_band(0, corner, *inputs);
    for (int band = 1; band < bands_; ++band) {
      corner.row = k.let(corner.row + band_rows);
      InputReader more_inputs = read_inputs(corner);
      finish_band(band, corner, more_inputs);
    }
  }

  void take_split_tile() const {
    Tile corner;
    sum(block_.split_depth().count, [&] {
      flush();
      corner = warp_corner();
    });
    add_up_and_store(k, variant_, block_.output, accumulator_, corner, block_.stages,
                     block_.schedule.rank());
  }

  Tile warp_corner() const {
    Tile corner = block_.schedule.tile();
    corner.row = k.let(corner.row + first_band_ * band_rows + block_.warp % 4 * warp_rows);
    return corner;
  }

  InputReader read_inputs(const Tile& corner) const {
    const int spare =
        most_data_registers - accumulators(config_, variant_.promotes) - epilogue_registers;
    return block_.output.read_inputs(corner, variant_.out_tile_columns(), spare);
  }

  void finish_band(int band, const Tile& corner, InputReader& inputs) const {
    const Regs sums = band_of(accumulator_, band);
    const int count = variant_.out_tile_columns() / 2;
    const Regs values = sums.slice(0, count);
    block_.output.run_epilogue(
        {values, variant_.is_gated() ? std::optional(sums.slice(count, count)) : std::nullopt},
        inputs);
    if (store_) {
      store_->take(values, corner, band);
    } else {
      block_.output.store(values, corner);
    }
  }

  // `meanwhile` is overlapped with the last slice's wgmma, except when the sums are promoted.
  void sum(Reg slices, const Body& meanwhile) const {
    if (variant_.promotes) {
      sum_with_promotion(slices);
      meanwhile();
      return;
    }
    const Reg slice = k.let(0, "slice");
    const Reg previous_stage = k.let(0, "previous_stage");
    const auto take_slice = [&] {
      const Reg is_later_slice = k.let(slice != 0);
      multiply_slice(is_later_slice);

      // This slice stays in flight, so the tensor cores never rest. The one before is done.
      k << ptx::wgmma.wait_group.sync.aligned(1);
      release(previous_stage, releases_ && is_later_slice);
      store_some(slice);

      k.set(previous_stage, at_.stage);
      ring_.advance(at_);
      k.set(slice, slice + 1);
    };
    k.comment("Main loop");
    k.do_while(take_slice, slice < slices);

    meanwhile();
    k << ptx::wgmma.wait_group.sync.aligned(0);
    release(previous_stage, releases_);
  }

  // While one warpgroup adds its partial sums, the other uses the tensor cores.
  void sum_with_promotion(Reg slices) const {
    for (const Reg total : accumulator_) {
      k.set(total, 0.0);
    }
    k.comment("Main loop");
    k.for_(0, slices, 1, [&](Reg slice) {
      multiply_slice(0);
      store_some(slice);
      k << ptx::wgmma.wait_group.sync.aligned(0);
      release(at_.stage, releases_);
      for (int i = 0; i < products_.size(); ++i) {
        k.set(accumulator_[i], accumulator_[i] + products_[i]);
      }
      ring_.advance(at_);
    });
  }

  void store_some(Reg slice) const {
    if (store_) {
      store_->store_some(slice);
    }
  }

  // Unless it accumulates, the first wgmma overwrites the sums, so nothing has to clear them.
  void multiply_slice(ptx::Operand accumulates) const {
    ring_.wait_full(at_);
    const ptx::MatrixDescriptor left = left_.nth(at_.stage, block_.stage_bytes);
    const ptx::MatrixDescriptor right = right_.nth(at_.stage, block_.stage_bytes);
    k << ptx::wgmma.fence.sync.aligned();
    for (int step = 0; step < layers_in_stage(config_) * steps_in_layer; ++step) {
      const int layer = step / steps_in_layer * block_.layer_bytes;
      const int left_offset = layer + step % steps_in_layer * block_.left.step_bytes();
      const int right_offset = layer + step % steps_in_layer * block_.right.step_bytes();
      for (int band = 0; band < bands_; ++band) {
        const Reg a = left.advanced(left_offset + band * panel_bytes);
        const Reg b = right.advanced(right_offset);
        multiply(band_of(products_, band), a, b, step == 0 ? accumulates : ptx::Operand(1));
      }
    }
    k << ptx::wgmma.commit_group.sync.aligned();
  }

  void multiply(Regs sums, Reg a, Reg b, ptx::Operand accumulates) const {
    const Type dtype = variant_.dtype;
    const Mod shape = ptx::wgmma_shape(config_.tile_n, variant_.layer_k() / steps_in_layer);
    const ptx::Mnemonic wgmma = ptx::wgmma.mma_async.sync.aligned[shape][f32][dtype][dtype];
    if (size_of(dtype) == 1) {
      k << wgmma(sums, a, b, accumulates, 1, 1);
    } else {
      k << wgmma(sums, a, b, accumulates, 1, 1, block_.left.is_transposed() ? 1 : 0,
                 block_.right.is_transposed() ? 1 : 0);
    }
  }

  // The default scope is enough to reuse a buffer, and `.release.cluster` here costs 25%.
  void release(Reg stage, const Expr& condition) const {
    const Reg empty = k.let(stage * ptx::MbarrierRing::barrier_bytes + first_empty_);
    const Mod space = block_.sharers() > 1 ? Mod::shared_cluster : Mod::shared_cta;
    k.when(condition) << ptx::mbarrier.arrive[space][b64](ptx::sink, mem(empty));
  }

  ptx::Builder& k;
  const WgmmaBlock& block_;
  const Variant& variant_;
  const GemmConfig& config_;
  const ptx::MbarrierRing& ring_;
  int bands_;
  Reg warpgroup_;
  Reg first_band_;
  ptx::MatrixDescriptor left_;  // This warpgroup's rows, in stage 0.
  ptx::MatrixDescriptor right_;
  Regs accumulator_;
  Regs products_;  // What wgmma writes: the accumulator, or with promotion, one slice's sums.
  ptx::MbarrierRing::Cursor at_;
  Reg releases_;     // Whether this lane arrives on an `empty` barrier (one lane per sharer).
  Reg first_empty_;  // That sharer's barrier for stage 0.
  std::optional<TileStore> store_;
};

}  // namespace

void consume(const WgmmaBlock& block) {
  block.k.comment("Consumers");
  if (block.trades_registers()) {
    block.k << ptx::setmaxnreg.inc.sync.aligned.u32(block.consumer_registers());
  }
  Consumer(block).run();
}

}  // namespace warpsmith::kernels::gemms
