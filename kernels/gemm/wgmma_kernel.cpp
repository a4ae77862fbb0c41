// A persistent, warp-specialized GEMM.
//
// One thread of the first warpgroup feeds a ring of shared-memory stages with TMA. Each other
// warpgroup multiplies 64 rows of the tile with wgmma, and stores the tile before it as it goes.
#include <algorithm>

#include "../hopper_parts.hpp"
#include "deferred_store.hpp"
#include "split_k.hpp"
#include "tma_operand.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using ptx::Mod;

constexpr int steps_in_slice = 4;
constexpr int most_stages = 12;
constexpr int usable_shared_bytes = 226 * 1024;  // And 1 KiB for the barriers.

// A multiprocessor has 65,536 registers. The producer gives up what the accumulators need.
constexpr int producer_registers = 40;
constexpr int consumer_registers = 232;

class WgmmaKernel {
 public:
  WgmmaKernel(ptx::Builder& k, Parameters& parameters, const Variant& variant)
      : k(k),
        variant_(variant),
        config_(variant.config),
        consumer_warps_(config_.tile_m / warp_rows),
        left_(k, parameters, variant, false),
        right_(k, parameters, variant, true),
        c_map_(variant.store == Store::tma
                   ? std::optional(DeferredStore::declare_map(parameters, variant))
                   : std::nullopt),
        slices_(parameters.value(u32, "slices", ceil_div(symbol("K"), variant.slice_k()))),
        warp_(uniform_warp_index(k)),
        lane_(k.let(ptx::tid.x % 32, "lane")),
        schedule_(k, parameters, variant),
        output_(k, parameters, variant, schedule_.columns()),
        stage_bytes_(left_.bytes() + right_.bytes()),
        staging_bytes_(c_map_ ? consumer_warps_ * DeferredStore::bytes_for_a_warp : 0),
        stage_count_(std::min((usable_shared_bytes - staging_bytes_) / stage_bytes_, most_stages)),
        stages_(
            k.let(k.dynamic_shared(stage_count_ * stage_bytes_ + staging_bytes_, 1024), "stages")),
        ring_(k, stage_count_) {}

  int build() {
    const int threads = 128 + 32 * consumer_warps_;
    k.maxntid({static_cast<std::uint32_t>(threads)});
    k.minnctapersm(1);
    if (config_.splits > 1) {
      take_own_slices();
    }
    set_up_barriers();
    // All before this overlaps with the end of the previous kernel.
    k << ptx::griddepcontrol.wait();
    k << ptx::griddepcontrol.launch_dependents();

    k.if_(warp_ / 4 == 0, [&] { produce(); }, [&] { consume(); });

    if (variant_.cluster_blocks() > 1) {
      k.comment("A block must not exit while another may still reach its shared memory.");
      cluster_barrier();
    }
    k << ptx::ret();
    return threads;
  }

 private:
  bool is_shared() const { return config_.multicast > 1; }
  int accumulators() const { return config_.tile_n / 2 * (variant_.promotes ? 2 : 1); }
  bool trades_registers() const { return consumer_warps_ == 8 && accumulators() > 64; }
  // A finished tile waits in half as many registers as it was summed in.
  bool has_room_to_defer() const { return accumulators() + variant_.out_tile_columns() / 4 <= 192; }

  void take_own_slices() {
    first_slice_ = k.let(schedule_.rank() * slices_ / config_.splits, "first_slice");
    k.set(slices_, (schedule_.rank() + 1) * slices_ / config_.splits - *first_slice_);
  }

  void cluster_barrier() const {
    k << ptx::barrier.cluster.arrive.relaxed();
    k << ptx::barrier.cluster.wait();
  }

  void set_up_barriers() const {
    k.if_(ptx::tid.x == 0, [&] {
      k << ptx::prefetch.tensormap(mem(left_.map()));
      k << ptx::prefetch.tensormap(mem(right_.map()));
      if (c_map_) {
        k << ptx::prefetch.tensormap(mem(*c_map_));
      }
      // Multicast writes a stage in both blocks, so it is empty only when both have read it.
      ring_.init(1, config_.multicast * consumer_warps_);
      k << ptx::fence.mbarrier_init.release.cluster();
    });
    if (is_shared()) {
      cluster_barrier();
    } else {
      k << ptx::bar.sync(0);
    }
  }

  void produce() const {
    k.comment("Producer");
    if (trades_registers()) {
      k << ptx::setmaxnreg.dec.sync.aligned.u32(producer_registers);
    }
    k.if_(warp_ == 0, [&] {
      in_elected_lane(k, [&] {
        const ptx::MbarrierRing::Cursor at = ring_.producer();
        schedule_.for_each_tile([&] { load_tile(at); });
      });
    });
    if (config_.splits > 1) {
      cluster_barrier();
    }
  }

  void load_tile(ptx::MbarrierRing::Cursor at) const {
    const Tile tile = schedule_.tile();
    const std::vector<TmaOperand::Box> left_boxes = left_.boxes(tile, schedule_);
    const std::vector<TmaOperand::Box> right_boxes = right_.boxes(tile, schedule_);
    const Reg slice = k.let(0, "slice");
    k.do_while(
        [&] {
          ring_.wait_empty(at);
          const Reg full = k.let(ring_.full(at.stage));
          k << ptx::mbarrier.arrive.expect_tx.shared_cta.b64(ptx::sink, mem(full), stage_bytes_);

          const Reg depth =
              k.let((first_slice_ ? slice + *first_slice_ : Expr(slice)) * variant_.slice_k());
          const Reg stage = k.let(at.stage * stage_bytes_ + stages_);
          for (const TmaOperand::Box& box : left_boxes) {
            left_.load(box, depth, mem(stage), full);
          }
          for (const TmaOperand::Box& box : right_boxes) {
            right_.load(box, depth, mem(stage, left_.bytes()), full);
          }
          ring_.advance(at);
          k.set(slice, slice + 1);
        },
        slice < slices_);
  }

  // What a consumer keeps from one tile to the next.
  struct Consumer {
    Reg warp;
    ptx::MatrixDescriptor left;  // This warpgroup's rows, in stage 0.
    ptx::MatrixDescriptor right;
    Regs accumulator;
    ptx::MbarrierRing::Cursor at;
    Reg releases;     // Whether this lane arrives on an `empty` barrier: lane r does in block r.
    Reg first_empty;  // That block's barrier for stage 0.
    std::optional<DeferredStore> store = {};
  };

  void consume() const {
    k.comment("Consumers");
    if (trades_registers()) {
      k << ptx::setmaxnreg.inc.sync.aligned.u32(consumer_registers);
    }
    Consumer self = {.warp = k.let(warp_ - 4, "consumer_warp"),
                     .left = {k, stages_ + (warp_ / 4 - 1) * panel_bytes, left_.layout()},
                     .right = {k, stages_ + left_.bytes(), right_.layout()},
                     .accumulator = k.regs(f32, config_.tile_n / 2, "acc"),
                     .at = ring_.consumer(),
                     .releases = k.let(lane_ < config_.multicast, "releases"),
                     .first_empty = k.let(ring_.empty(0), "first_empty")};
    if (is_shared()) {
      k << ptx::mapa.shared_cluster.u32(self.first_empty, self.first_empty,
                                        k.let(lane_ % config_.multicast));
    }
    if (c_map_) {
      const Expr buffers =
          self.warp * DeferredStore::bytes_for_a_warp + stages_ + stage_count_ * stage_bytes_;
      self.store.emplace(k, variant_, *c_map_, buffers, lane_);
    }
    schedule_.for_each_tile(
        [&] { finish_tile(self, variant_.promotes ? sum_with_promotion(self) : sum(self)); });
    if (self.store) {
      flush(self);
      self.store->wait_until_read();
    }
  }

  // A part on every second turn gives each store time to drain.
  void store_some(const Consumer& self, Reg slice) const {
    if (self.store && has_room_to_defer()) {
      k.if_(self.store->has_parts_left(),
            [&] { k.if_((slice & 1) == 1, [&] { self.store->store_next_part(); }); });
    }
  }

  void flush(const Consumer& self) const {
    if (self.store && has_room_to_defer()) {
      self.store->flush();
    }
  }

  Tile sum(const Consumer& self) const {
    const Reg slice = k.let(0, "slice");
    const Reg previous_stage = k.let(0, "previous_stage");
    k.comment("Main loop");
    k.do_while(
        [&] {
          const Reg is_later_slice = k.let(slice != 0);
          multiply_slice(self, self.accumulator, is_later_slice);

          // This slice stays in flight, so the tensor cores never rest. The one before is done.
          k << ptx::wgmma.wait_group.sync.aligned(1);
          release(self, previous_stage, self.releases && is_later_slice);
          store_some(self, slice);

          k.set(previous_stage, self.at.stage);
          ring_.advance(self.at);
          k.set(slice, slice + 1);
        },
        slice < slices_);

    // The last slice is still in flight, and hides this work.
    flush(self);
    const Tile tile = schedule_.tile();

    k << ptx::wgmma.wait_group.sync.aligned(0);
    release(self, previous_stage, self.releases);
    return tile;
  }

  // While one warpgroup adds, the other has the tensor cores.
  Tile sum_with_promotion(const Consumer& self) const {
    const Regs partial = k.regs(f32, self.accumulator.size(), "partial");
    for (const Reg total : self.accumulator) {
      k.set(total, 0.0);
    }
    k.comment("Main loop");
    k.for_(0, slices_, 1, [&](Reg slice) {
      multiply_slice(self, partial, 0);
      store_some(self, slice);
      k << ptx::wgmma.wait_group.sync.aligned(0);
      release(self, self.at.stage, self.releases);
      for (int i = 0; i < partial.size(); ++i) {
        k.set(self.accumulator[i], self.accumulator[i] + partial[i]);
      }
      ring_.advance(self.at);
    });
    flush(self);
    return schedule_.tile();
  }

  // Unless it accumulates, the first wgmma overwrites the sums, so nothing has to clear them.
  void multiply_slice(const Consumer& self, Regs sums, ptx::Operand accumulates) const {
    ring_.wait_full(self.at);
    const ptx::MatrixDescriptor left = self.left.nth(self.at.stage, stage_bytes_);
    const ptx::MatrixDescriptor right = self.right.nth(self.at.stage, stage_bytes_);
    const Type dtype = variant_.dtype;
    const Mod shape = ptx::wgmma_shape(config_.tile_n, variant_.slice_k() / steps_in_slice);
    const ptx::Mnemonic multiply = ptx::wgmma.mma_async.sync.aligned[shape][f32][dtype][dtype];

    k << ptx::wgmma.fence.sync.aligned();
    for (int step = 0; step < steps_in_slice; ++step) {
      const Reg a = left.advanced(step * left_.step_bytes());
      const Reg b = right.advanced(step * right_.step_bytes());
      const ptx::Operand scale_d = step == 0 ? accumulates : ptx::Operand(1);
      if (size_of(dtype) == 1) {
        k << multiply(sums, a, b, scale_d, 1, 1);
      } else {
        k << multiply(sums, a, b, scale_d, 1, 1, left_.is_transposed() ? 1 : 0,
                      right_.is_transposed() ? 1 : 0);
      }
    }
    k << ptx::wgmma.commit_group.sync.aligned();
  }

  // The default scope is enough to reuse a buffer, and `.release.cluster` here costs 25%.
  void release(const Consumer& self, Reg stage, const Expr& condition) const {
    const Reg empty = k.let(stage * ptx::MbarrierRing::barrier_bytes + self.first_empty);
    k.when(condition)
        << ptx::mbarrier.arrive[is_shared() ? Mod::shared_cluster : Mod::shared_cta][b64](
               ptx::sink, mem(empty));
  }

  void finish_tile(const Consumer& self, Tile corner) const {
    corner.row = k.let(corner.row + self.warp * warp_rows);
    if (config_.splits > 1) {
      add_up_and_store(k, variant_, output_, self.accumulator, corner, stages_, schedule_.rank());
      return;
    }
    const int count = variant_.out_tile_columns() / 2;
    const Regs values = self.accumulator.slice(0, count);
    output_.run_epilogue(
        {values,
         variant_.is_gated() ? std::optional(self.accumulator.slice(count, count)) : std::nullopt},
        corner);
    if (!self.store) {
      output_.store(values, corner);
      return;
    }
    self.store->take(values, corner);
    if (variant_.batching == Batching::groups) {
      // TMA would write on into the next group's rows.
      k.if_(corner.row + warp_rows > corner.row_end,
            [&] { output_.store(self.store->give_back(), corner); });
    }
    if (!has_room_to_defer()) {
      self.store->flush();
    }
  }

  ptx::Builder& k;
  const Variant& variant_;
  GemmConfig config_;
  int consumer_warps_;
  TmaOperand left_;
  TmaOperand right_;
  std::optional<Reg> c_map_;
  Reg slices_;
  std::optional<Reg> first_slice_;
  Reg warp_;
  Reg lane_;
  TileSchedule schedule_;
  Output output_;
  int stage_bytes_;  // A slice of the left operand, then one of the right.
  int staging_bytes_;
  int stage_count_;
  Reg stages_;
  ptx::MbarrierRing ring_;
};

}  // namespace

int build_wgmma_kernel(ptx::Builder& k, Parameters& parameters, const Variant& variant) {
  return WgmmaKernel(k, parameters, variant).build();
}

}  // namespace warpsmith::kernels::gemms
