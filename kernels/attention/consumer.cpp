// In each iteration a warpgroup starts two matrix products: the scores of the current chunk, and
// the previous chunk's weights times its values. The softmax starts when the first finishes, and
// overlaps the second and the other warpgroups' products. The two chunks may belong to different
// tiles, so the tensor cores also stay busy between tiles.
#include "attention/consumer.hpp"

#include "attention/output_store.hpp"
#include "common/hopper_parts.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

constexpr int mma_k = 16;

// Lets the warpgroups start their products in round-robin order. Each waits at its own named
// barrier, on which the previous warpgroup arrives. Barrier 0 is reserved for the whole block.
class Turns {
 public:
  Turns(ptx::Builder& k, Reg warpgroup, int warpgroups)
      : k(k),
        own_(k.let(warpgroup + 1, "own_barrier")),
        is_last_(k.let(own_ == warpgroups, "is_last")),
        next_(k.let(select(is_last_, 1, own_ + 1), "next_barrier")) {}

  void open() const { k.when(is_last_) << ptx::bar.arrive(next_, threads); }
  void wait() const { k << ptx::bar.sync(own_, threads); }
  void pass() const { k << ptx::bar.arrive(next_, threads); }
  void close() const { k.when(!is_last_) << ptx::bar.arrive(next_, threads); }

 private:
  static constexpr int threads = 2 * 128;

  ptx::Builder& k;
  Reg own_;
  Reg is_last_;
  Reg next_;
};

class Consumer {
 public:
  Consumer(ptx::Builder& k, const Variant& variant, const Pipelines& pipelines,
           const ConsumerInputs& inputs)
      : k(k),
        variant_(variant),
        pipelines_(pipelines),
        keys_(inputs.keys),
        lane_(k.let(ptx::tid.x % 32, "lane")),
        warpgroup_(k.let(inputs.warp / 4, "warpgroup")),
        row_(k.let(inputs.warp * warp_queries + lane_ / 4, "row")),
        query_at_(pipelines.queries().barriers().consumer()),
        key_at_(pipelines.keys().barriers().consumer()),
        value_at_(pipelines.values().barriers().consumer()),
        first_queries_(
            k,
            warpgroup_ * (warpgroup_queries * panel_row_bytes) + pipelines.queries().first_stage(),
            pipelines.queries().layout().k_major()),
        first_keys_(k, pipelines.keys().first_stage(), pipelines.keys().layout().k_major()),
        first_values_(k, pipelines.values().first_stage(), pipelines.values().layout().mn_major()),
        scores_(k.regs(f32, variant.chunk_keys() / 2, "score")),
        weights_(k.regs(variant.pair_type(), variant.chunk_keys() / 4, "weights")),
        output_(k.regs(f32, variant.head_size / 2, "output")),
        has_output_(k.reg(pred, "has_output")),
        turns_(k, warpgroup_, variant.consumers()),
        softmax_(k, scores_, inputs.scale, lane_),
        store_(k, variant, inputs.out_map, inputs.staging, inputs.warp, lane_) {}

  void run() const {
    clear_output();
    turns_.open();
    const Tile tile = pipelines_.wait_for_tile(query_at_);
    start_first_tile(tile);
    k.do_while(
        [&] {
          k << ptx::mov.pred(has_output_, 0);
          k.comment("Main loop");
          k.for_(1, tile.chunks, 1, [&](Reg chunk) { take_later_chunk(tile, chunk); });
          leave_queries();

          const Tile next = pipelines_.wait_for_tile(query_at_);
          k.break_if(next.chunks == 0);
          change_tiles(tile, next);
        },
        tile.chunks != 0);
    finish_last_tile(tile);
  }

 private:
  // The first product ignores these values. But if a wgmma whose scale-d is a predicate may read
  // registers that were never written, ptxas before 12.9 serializes every wgmma (message C7515).
  void clear_output() const {
    for (const Reg value : output_) {
      k.set(value, 0.0);
    }
  }

  void start_first_tile(const Tile& tile) const {
    wait_for_keys();
    turns_.wait();
    multiply_keys();
    turns_.pass();
    finish_keys(0, tile.chunks == 1);
    start_softmax(tile);
    round_weights();
    wait_for_keys();
  }

  void take_later_chunk(const Tile& tile, Reg chunk) const {
    start_both_products();
    finish_keys(1, chunk + 1 == tile.chunks);
    softmax_.extend();
    wait_for_keys();
    finish_values();
    softmax_.rescale(output_);
    round_weights();
  }

  // Finishes `tile`, which then becomes `next`.
  void change_tiles(const Tile& tile, const Tile& next) const {
    k.comment("The last chunk of one tile and the first of the next");
    start_both_products();
    const Regs normalizers = softmax_.normalizers();
    finish_keys(1, next.chunks == 1);
    start_softmax(next);
    wait_for_keys();
    finish_values();
    store_.store(output_, normalizers, tile);
    round_weights();
    for (const auto field : {&Tile::batch, &Tile::head, &Tile::first_query, &Tile::chunks}) {
      k.set(tile.*field, next.*field);
    }
  }

  void finish_last_tile(const Tile& tile) const {
    turns_.wait();
    multiply_values();
    turns_.close();
    const Regs normalizers = softmax_.normalizers();
    finish_values();
    store_.store(output_, normalizers, tile);
    store_.drain();
  }

  void start_both_products() const {
    turns_.wait();
    multiply_keys();
    multiply_values();
    turns_.pass();
  }

  // The wait for the next iteration's keys sits between the softmax and `finish_values`. Its loop
  // ends the basic block, which stops ptxas from hoisting the `wait_group` above the exponentials.
  void wait_for_keys() const { pipelines_.keys().barriers().wait_full(key_at_); }

  void multiply_keys() const {
    const MatrixRing& queries = pipelines_.queries();
    const MatrixRing& keys = pipelines_.keys();
    const ptx::MatrixDescriptor a = first_queries_.nth(query_at_.stage, queries.stage_bytes());
    const ptx::MatrixDescriptor b = first_keys_.nth(key_at_.stage, keys.stage_bytes());

    k << ptx::wgmma.fence.sync.aligned();
    for (int depth = 0; depth < variant_.head_size; depth += mma_k) {
      const int panel = depth / panel_columns;
      const int in_row = depth % panel_columns * element_bytes;
      const Reg a_step = a.advanced(panel * queries.panel_bytes() + in_row);
      const Reg b_step = b.advanced(panel * keys.panel_bytes() + in_row);
      k << product(variant_.chunk_keys())(scores_, a_step, b_step, depth == 0 ? 0 : 1, 1, 1, 0, 0);
    }
    k << ptx::wgmma.commit_group.sync.aligned();
  }

  // The first wgmma of a tile overwrites the output, so nothing has to clear it between tiles.
  void multiply_values() const {
    const MatrixRing& values = pipelines_.values();
    const ptx::MatrixDescriptor b = first_values_.nth(value_at_.stage, values.stage_bytes());

    values.barriers().wait_full(value_at_);
    k << ptx::wgmma.fence.sync.aligned();
    for (int key = 0; key < variant_.chunk_keys(); key += mma_k) {
      const Regs a_step = weights_.slice(key / mma_k * 4, 4);
      const Reg b_step = b.advanced(key * panel_row_bytes);
      const ptx::Operand scale_d = key == 0 ? ptx::Operand(has_output_) : ptx::Operand(1);
      k << product(variant_.head_size)(output_, a_step, b_step, scale_d, 1, 1, 1);
    }
    k << ptx::wgmma.commit_group.sync.aligned();
    k << ptx::mov.pred(has_output_, 1);
  }

  ptx::Mnemonic product(int columns) const {
    const ptx::Mod shape = ptx::wgmma_shape(columns, mma_k);
    return ptx::wgmma.mma_async.sync.aligned[shape][f32][variant_.dtype][variant_.dtype];
  }

  // If there is only one query stage, it is released early, so that the next tile's queries load
  // during the softmax.
  void finish_keys(int products_left_in_flight, const Expr& is_last_of_tile) const {
    k << ptx::wgmma.wait_group.sync.aligned(products_left_in_flight);
    pipelines_.keys().release(key_at_, lane_);
    pipelines_.keys().barriers().advance(key_at_);
    if (variant_.query_stages() == 1) {
      pipelines_.queries().release(query_at_, lane_, is_last_of_tile);
    }
  }

  void leave_queries() const {
    if (variant_.query_stages() > 1) {
      pipelines_.queries().release(query_at_, lane_);
    }
    pipelines_.queries().barriers().advance(query_at_);
  }

  void finish_values() const {
    k << ptx::wgmma.wait_group.sync.aligned(0);
    pipelines_.values().release(value_at_, lane_);
    pipelines_.values().barriers().advance(value_at_);
  }

  // A tile's first chunk holds its last keys, so only that chunk can be partial or cross the causal
  // diagonal.
  void start_softmax(const Tile& tile) const {
    const Reg first_key = k.let((tile.chunks - 1) * variant_.chunk_keys());
    const auto mask = [&] {
      for (int row = 0; row < thread_rows; ++row) {
        const Expr query = tile.first_query + row_ + 8 * row;
        const Expr seen_keys = variant_.is_causal ? min(keys_, query + 1) : keys_;
        softmax_.mask(row, cast(s32, seen_keys - first_key));
      }
    };
    if (variant_.is_causal) {
      softmax_.start(mask);
    } else {
      softmax_.start([&] { k.if_(keys_ % variant_.chunk_keys() != 0, mask); });
    }
  }

  // Two adjacent accumulator elements pack into one register of a wgmma's A operand.
  void round_weights() const {
    for (int i = 0; i < weights_.size(); ++i) {
      k << ptx::cvt.rn[weights_.type()][f32](weights_[i], scores_[2 * i + 1], scores_[2 * i]);
    }
  }

  ptx::Builder& k;
  Variant variant_;
  const Pipelines& pipelines_;
  Reg keys_;
  Reg lane_;
  Reg warpgroup_;
  Reg row_;  // This thread's first row within the tile.
  MatrixRing::Cursor query_at_;
  MatrixRing::Cursor key_at_;
  MatrixRing::Cursor value_at_;
  ptx::MatrixDescriptor first_queries_;  // This warpgroup's queries in stage 0.
  ptx::MatrixDescriptor first_keys_;
  ptx::MatrixDescriptor first_values_;
  Regs scores_;
  Regs weights_;
  Regs output_;
  Reg has_output_;
  Turns turns_;
  OnlineSoftmax softmax_;
  OutputStore store_;
};

}  // namespace

void consume(ptx::Builder& k, const Variant& variant, const Pipelines& pipelines,
             const ConsumerInputs& inputs) {
  Consumer(k, variant, pipelines, inputs).run();
}

}  // namespace warpsmith::kernels::attention_sm90
