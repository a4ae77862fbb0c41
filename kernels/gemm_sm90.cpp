// A persistent, warp-specialized GEMM.
//
// One thread of the first warpgroup feeds a ring of shared-memory stages with TMA. The other two
// warpgroups each multiply 64 rows of the tile with wgmma, and store the tile before it as they go.
#include "gemm_sm90.hpp"

#include "deferred_store.hpp"
#include "tile_schedule.hpp"
#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::kernels::gemm_sm90 {
namespace {

constexpr int stages = 4;
constexpr int consumer_warps = 4 * consumer_warpgroups;

// A stage holds a slice of A, then a slice of B.
constexpr int row_bytes = slice_k * size_of(bf16);
constexpr int a_bytes = tile_m * row_bytes;
constexpr int stage_bytes = a_bytes + tile_n * row_bytes;

// The shape of one wgmma.
constexpr int mma_m = 64;
constexpr int mma_k = 16;

// A multiprocessor has 65,536 registers. The producer gives up what the accumulators need.
constexpr int producer_registers = 40;
constexpr int consumer_registers = 232;

class Gemm {
 public:
  explicit Gemm(ptx::Builder& k)
      : k(k),
        a_map_(ptx::tensor_map_param(k, "a")),
        b_map_(ptx::tensor_map_param(k, "b")),
        c_map_(ptx::tensor_map_param(k, "c")),
        m_(k.load_param(u32, "m")),
        n_(k.load_param(u32, "n")),
        slices_(k.let(ceil_div(k.load_param(u32, "k"), slice_k), "slices")),
        warp_(uniform_warp_index(k)),
        lane_(k.let(ptx::tid.x % 32, "lane")),
        schedule_(k, m_, n_, {tile_m, tile_n, cluster_blocks}),
        stages_(k.let(k.dynamic_shared(stages * stage_bytes, 1024), "stages")),
        staging_(DeferredStore::allocate(k, consumer_warps)),
        ring_(k, stages) {}

  void build() const {
    k.maxntid({block_threads});
    k.minnctapersm(1);

    set_up_barriers();
    // All before this overlaps with the end of the previous kernel.
    k << ptx::griddepcontrol.wait();
    k << ptx::griddepcontrol.launch_dependents();

    k.if_(warp_ / 4 == 0, [&] { produce(); }, [&] { consume(); });

    k.comment("A block must not exit while its partner may still arrive on its barriers.");
    cluster_barrier();
    k << ptx::ret();
  }

 private:
  // The shuffle shows ptxas that all lanes agree, so it keeps what follows in uniform registers.
  static Reg uniform_warp_index(ptx::Builder& k) {
    const Reg warp = k.let(ptx::tid.x / 32, "warp");
    k << ptx::shfl.sync.idx.b32(warp, warp, 0, 31, -1);
    return warp;
  }

  void cluster_barrier() const {
    k << ptx::barrier.cluster.arrive.relaxed();
    k << ptx::barrier.cluster.wait();
  }

  void set_up_barriers() const {
    k.if_(ptx::tid.x == 0, [&] {
      for (const Reg map : {a_map_, b_map_, c_map_}) {
        k << ptx::prefetch.tensormap(mem(map));
      }
      // Multicast writes a stage in both blocks, so it is empty only when both have read it.
      ring_.init(1, cluster_blocks * consumer_warps);
      k << ptx::fence.mbarrier_init.release.cluster();
    });
    cluster_barrier();
  }

  void produce() const {
    k.comment("Producer");
    k << ptx::setmaxnreg.dec.sync.aligned.u32(producer_registers);
    k.if_(warp_ == 0, [&] {
      const Reg is_elected = k.reg(pred, "is_elected");
      k << ptx::elect.sync(ptx::pair(ptx::sink, is_elected), -1);
      k.if_(is_elected, [&] {
        const ptx::MbarrierRing::Cursor at = ring_.producer();
        schedule_.for_each_tile([&] { load_tile(at); });
      });
    });
  }

  void load_tile(ptx::MbarrierRing::Cursor at) const {
    const TileSchedule::Origin origin = schedule_.origin();
    const Reg b_row = k.let(origin.column + schedule_.rank() * b_share_rows, "b_row");
    const Reg slice = k.let(0, "slice");
    k.do_while(
        [&] {
          load_slice(at, slice, origin.row, b_row);
          ring_.advance(at);
          k.set(slice, slice + 1);
        },
        slice < slices_);
  }

  // Past the edge of a matrix TMA loads zeros, so a ragged tile needs no code of its own.
  void load_slice(ptx::MbarrierRing::Cursor at, Reg slice, Reg a_row, Reg b_row) const {
    constexpr int all_blocks = (1 << cluster_blocks) - 1;
    const auto& load =
        ptx::cp.async.bulk.tensor._2d.shared_cluster.global.mbarrier_complete_tx_bytes;

    ring_.wait_empty(at);
    const Reg full = k.let(ring_.full(at.stage));
    k << ptx::mbarrier.arrive.expect_tx.shared_cta.b64(ptx::sink, mem(full), stage_bytes);

    const Reg depth = k.let(slice * slice_k);
    const Reg stage = k.let(at.stage * stage_bytes + stages_);
    const Reg b_share = k.let(stage + schedule_.rank() * (b_share_rows * row_bytes));
    k << load(mem(stage), ptx::tensor(a_map_, {depth, a_row}), mem(full));
    k << load.multicast_cluster(mem(b_share, a_bytes), ptx::tensor(b_map_, {depth, b_row}),
                                mem(full), all_blocks);
  }

  // What a consumer keeps from one tile to the next.
  struct Consumer {
    Reg warp;
    ptx::MatrixDescriptor a;  // This warpgroup's rows, in stage 0.
    ptx::MatrixDescriptor b;
    Regs accumulator;
    ptx::MbarrierRing::Cursor at;
    Reg releases;     // Whether this lane arrives on an `empty` barrier: lane r does in block r.
    Reg first_empty;  // That block's barrier for stage 0.
  };

  void consume() const {
    k.comment("Consumers");
    k << ptx::setmaxnreg.inc.sync.aligned.u32(consumer_registers);
    constexpr ptx::MatrixLayout layout = ptx::MatrixLayout::k_major(swizzle);
    const Consumer self = {.warp = k.let(warp_ - 4, "consumer_warp"),
                           .a = {k, stages_ + (warp_ / 4 - 1) * (mma_m * row_bytes), layout},
                           .b = {k, stages_ + a_bytes, layout},
                           .accumulator = k.regs(f32, tile_n / 2, "acc"),
                           .at = ring_.consumer(),
                           .releases = k.let(lane_ < cluster_blocks, "releases"),
                           .first_empty = k.let(ring_.empty(0), "first_empty")};
    k << ptx::mapa.shared_cluster.u32(self.first_empty, self.first_empty,
                                      k.let(lane_ % cluster_blocks));

    const DeferredStore output(k, c_map_, staging_, self.warp, lane_);
    schedule_.for_each_tile([&] { compute_tile(self, output); });
    output.finish();
  }

  void compute_tile(const Consumer& self, const DeferredStore& output) const {
    const Reg slice = k.let(0, "slice");
    const Reg previous_stage = k.let(0, "previous_stage");
    k.comment("Main loop");
    k.do_while(
        [&] {
          const Reg is_later_slice = k.let(slice != 0);
          ring_.wait_full(self.at);
          multiply_slice(self, is_later_slice);

          // This slice stays in flight, so the tensor cores never rest. The one before is done.
          k << ptx::wgmma.wait_group.sync.aligned(1);
          release(self, previous_stage, self.releases && is_later_slice);

          // A part on every second turn gives each store time to drain.
          k.if_(output.has_parts_left(),
                [&] { k.if_((slice & 1) == 1, [&] { output.store_next_part(); }); });

          k.set(previous_stage, self.at.stage);
          ring_.advance(self.at);
          k.set(slice, slice + 1);
        },
        slice < slices_);

    // The last slice is still in flight, and hides this work.
    output.flush();
    const TileSchedule::Origin origin = schedule_.origin();

    k << ptx::wgmma.wait_group.sync.aligned(0);
    release(self, previous_stage, self.releases);
    output.take(self.accumulator, origin.row + self.warp * part_rows, origin.column);
  }

  // The first wgmma of a tile overwrites the accumulator, so nothing has to clear it.
  void multiply_slice(const Consumer& self, Reg accumulates) const {
    const ptx::MatrixDescriptor a = self.a.nth(self.at.stage, stage_bytes);
    const ptx::MatrixDescriptor b = self.b.nth(self.at.stage, stage_bytes);

    k << ptx::wgmma.fence.sync.aligned();
    for (int depth = 0; depth < slice_k; depth += mma_k) {
      const Reg a_step = a.advanced(depth * size_of(bf16));
      const Reg b_step = b.advanced(depth * size_of(bf16));
      const ptx::Operand scale_d = depth == 0 ? ptx::Operand(accumulates) : ptx::Operand(1);
      k << ptx::wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16(self.accumulator, a_step,
                                                                      b_step, scale_d, 1, 1, 0, 0);
    }
    k << ptx::wgmma.commit_group.sync.aligned();
  }

  // The default scope is enough to reuse a buffer, and `.release.cluster` here costs 25%.
  void release(const Consumer& self, Reg stage, const Expr& condition) const {
    const Reg empty = k.let(stage * ptx::MbarrierRing::barrier_bytes + self.first_empty);
    k.when(condition) << ptx::mbarrier.arrive.shared_cluster.b64(ptx::sink, mem(empty));
  }

  ptx::Builder& k;
  Reg a_map_;
  Reg b_map_;
  Reg c_map_;
  Reg m_;
  Reg n_;
  Reg slices_;
  Reg warp_;
  Reg lane_;
  TileSchedule schedule_;
  Reg stages_;
  Variable staging_;
  ptx::MbarrierRing ring_;
};

}  // namespace

void build(ptx::Builder& k) {
  Gemm(k).build();
}

}  // namespace warpsmith::kernels::gemm_sm90
