// In each iteration a warpgroup starts two matrix products: the scores of the current chunk, and
// the previous chunk's weights times its values. The softmax starts when the first finishes, and
// overlaps the second and the other warpgroups' products. The two chunks may belong to different
// tiles, so the tensor cores also stay busy between tiles.
#include "attention/kernel.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

// Lets the warpgroups start their products in round-robin order. Each waits at its own named
// barrier, on which the previous warpgroup arrives. Barrier 0 is reserved for the whole block.
class Turns {
 public:
  Turns(ptx::Builder& k, const Expr& warpgroup, int warpgroups) : k(k) {
    own_ = k.let(warpgroup + 1, "own_barrier");
    next_ = k.let(select(own_ == warpgroups, 1, own_ + 1), "next_barrier");
  }

  // Two different tests for the last warpgroup keep ptxas from holding one result to the end.
  void open() const { k.when(own_ > next_) << ptx::bar.arrive(next_, threads); }
  void wait() const { k << ptx::bar.sync(own_, threads); }
  void pass() const { k << ptx::bar.arrive(next_, threads); }
  void close() const { k.when(next_ != 1) << ptx::bar.arrive(next_, threads); }

 private:
  static constexpr int threads = 2 * 128;

  ptx::Builder& k;
  Reg own_;
  Reg next_;
};

// A warpgroup's place in a ring, and what it multiplies of the current stage.
struct Operand : tile::Pipeline::Consumer {
  tile::Tile matrix;
};

Operand operand_of(tile::Builder& k, const Ring& ring,
                   const std::function<tile::Tile(const tile::Tile&)>& part) {
  const tile::Pipeline::Consumer consumer = ring.pipeline.consumer();
  return {consumer, tile::mma_operand(k, part(consumer.tile(ring.load)))};
}

struct Consumer {
  tile::Builder& k;
  const Block& block;
  Operand queries;
  Operand keys;
  Operand values;
  tile::Tile scores;
  tile::Tile weights;
  tile::Tile output;
  Reg has_output;
  Turns turns;
  OnlineSoftmax softmax;
  OutputWriter writer;

  void run() const {
    const Tile first = wait_for_tile(k, block, queries);
    k.if_(block.variant.is_packed ? first.chunks != 0 : Expr(true), [&] { take_tiles(first); });
  }

  void take_tiles(const Tile& tile) const {
    turns.open();
    start_first_tile(tile);
    const auto take_tile = [&] {
      k << ptx::mov.pred(has_output, 0);
      k.ptx().comment("Main loop");
      k.for_(1, tile.chunks, 1, [&](Reg chunk) { take_later_chunk(tile, chunk); });
      leave_queries();

      const Tile next = wait_for_tile(k, block, queries);
      k.break_if(next.chunks == 0);
      change_tiles(tile, next);
    };
    k.do_while(take_tile, tile.chunks != 0);
    finish_last_tile(tile);
  }

  void start_first_tile(const Tile& tile) const {
    keys.wait();
    turns.wait();
    multiply_keys();
    turns.pass();
    finish_keys(0, tile.chunks == 1);
    start_softmax(tile);
    round_weights();
    clear_foreign_values(tile);
    keys.wait();
  }

  // The wait for the next iteration's keys sits between the softmax and `finish_values`. Its loop
  // ends the basic block, which stops ptxas from hoisting the `wait_group` above the exponentials.
  void take_later_chunk(const Tile& tile, Reg chunk) const {
    start_both_products();
    finish_keys(1, chunk + 1 == tile.chunks);
    extend_softmax(tile, chunk);
    keys.wait();
    finish_values();
    softmax.rescale(output);
    round_weights();
  }

  // Finishes `tile`, which then becomes `next`.
  void change_tiles(const Tile& tile, const Tile& next) const {
    k.ptx().comment("The last chunk of one tile and the first of the next");
    start_both_products();
    const Regs normalizers = finish_softmax(tile);
    finish_keys(1, next.chunks == 1);
    start_softmax(next);
    keys.wait();
    finish_values();
    store(tile, normalizers);
    round_weights();
    clear_foreign_values(next);
    const std::vector<Reg> fields = tile.fields(block.variant);
    const std::vector<Reg> next_fields = next.fields(block.variant);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      k.set(fields[i], next_fields[i]);
    }
  }

  void finish_last_tile(const Tile& tile) const {
    turns.wait();
    multiply_values();
    turns.close();
    const Regs normalizers = finish_softmax(tile);
    finish_values();
    store(tile, normalizers);
    writer.finish();
  }

  void start_both_products() const {
    turns.wait();
    multiply_keys();
    multiply_values();
    turns.pass();
  }

  void multiply_keys() const { tile::mma_async(k, scores, queries.matrix, keys.matrix, false); }

  // The first wgmma of a tile overwrites the output, so nothing has to clear it between tiles.
  void multiply_values() const {
    values.wait();
    tile::mma_async(k, output, weights, values.matrix, has_output);
    k << ptx::mov.pred(has_output, 1);
  }

  // If there is only one query stage, it is released early, so that the next tile's queries load
  // during the softmax.
  void finish_keys(int products_left_running, const Expr& is_last_of_tile) const {
    tile::wait_for_mma(k, products_left_running);
    keys.release();
    keys.advance();
    if (block.variant.query_stages() == 1) {
      queries.release(is_last_of_tile);
    }
  }

  void leave_queries() const {
    if (block.variant.query_stages() > 1) {
      queries.release();
    }
    queries.advance();
  }

  void finish_values() const {
    tile::wait_for_mma(k);
    values.release();
    values.advance();
  }

  Expr first_query_of(const Tile& tile) const {
    return tile.first_query + k.warpgroup() * warpgroup_queries;
  }

  // Chunks are numbered from the tile's last keys to its first.
  Expr first_key_of(const Tile& tile, const Expr& chunk) const {
    return cast(s32, (tile.chunks - 1 - chunk) * block.variant.chunk_keys());
  }

  // Whether some query of the warpgroup does not see the whole chunk.
  Expr needs_mask(const Tile& tile, const Expr& chunk) const {
    const Expr seen_by_all = keys_seen(block.variant, tile.sequence, first_query_of(tile));
    return seen_by_all - first_key_of(tile, chunk) < block.variant.chunk_keys();
  }

  void mask(const Tile& tile, const Expr& chunk) const {
    const Reg first_key = k.let(first_key_of(tile, chunk));
    mask_scores(k.ptx(), scores, [&](const Expr& row) {
      return keys_seen(block.variant, tile.sequence, first_query_of(tile) + row) - first_key;
    });
  }

  void start_softmax(const Tile& tile) const {
    const Expr is_masked = block.variant.is_causal() ? Expr(true) : needs_mask(tile, 0);
    softmax.start([&] { k.if_(is_masked, [&] { mask(tile, 0); }); });
  }

  // Only a tile's first chunk can be partial. A diagonal from the top left stays within that chunk,
  // but one from the bottom right may also cross the second.
  void extend_softmax(const Tile& tile, Reg chunk) const {
    const bool may_cross = block.variant.mask == Mask::bottom_right;
    softmax.extend(may_cross ? k.let(needs_mask(tile, chunk)) : Expr(false),
                   [&] { mask(tile, chunk); });
  }

  // Returns the factor that normalizes each of the thread's rows.
  Regs finish_softmax(const Tile& tile) const {
    const Regs sums = softmax.sums();
    if (block.variant.has_lse) {
      writer.store_lse(tile, [&](int row) { return softmax.log_sum_exp(row, sums[row]); });
    }
    for (const Reg sum : sums) {
      k.set(sum, normalizer_of(sum));
    }
    return sums;
  }

  // A packed sequence's last values are followed by those of the next. Their weights are 0, but
  // 0 * NaN is NaN, so they are overwritten with zeros. The first warpgroup does that for all,
  // because its turn at each chunk comes first, and the turns' barriers order the stores.
  void clear_foreign_values(const Tile& tile) const {
    if (!block.variant.is_packed) {
      return;
    }
    constexpr int row_threads = 8;
    constexpr int vector_elements = 16 / element_bytes;
    const int rows = block.variant.chunk_keys();
    const Reg own_rows = k.let(tile.sequence.keys - cast(u32, first_key_of(tile, 0)));
    k.if_(k.warpgroup() == 0 && own_rows < rows, [&] {
      values.wait();
      const tile::Tile chunk = values.tile(block.values.load);
      const Expr thread = k.thread(tile::Scope::warpgroup);
      const std::vector zeros(4, k.let(0));
      k.for_(own_rows + thread / row_threads, rows, 128 / row_threads, [&](Reg row) {
        for (int first = 0; first < chunk.shape.columns; first += row_threads * vector_elements) {
          const Expr column = first + thread % row_threads * vector_elements;
          k << ptx::st.shared.v4.u32(k.address(chunk.at(row, column)), zeros);
        }
      });
      k << ptx::fence.proxy.async.shared_cta();
    });
  }

  void round_weights() const {
    tile::assign(k, weights, [&](int value) { return cast(weights.dtype, scores.regs[value]); });
  }

  void store(const Tile& tile, Regs normalizers) const {
    const auto normalized = [&](int value) {
      return output.regs[value] * normalizers[row_of(output, value)];
    };
    writer.store(tile, normalized);
  }
};

}  // namespace

void consume(tile::Builder& k, const Block& block) {
  const Variant& variant = block.variant;
  const tile::Shape chunk = {warpgroup_queries, variant.chunk_keys()};
  k.ptx().comment("Consumers");
  const Operand queries = operand_of(k, block.queries, [&](const tile::Tile& all) {
    return all.tile({warpgroup_queries, variant.head_size}, k.warpgroup(), 0);
  });
  const Operand keys = operand_of(k, block.keys, std::identity());
  const Operand values = operand_of(k, block.values, &tile::Tile::transposed);
  const tile::Tile scores = k.registers(f32, tile::wgmma_accumulator(chunk.columns));
  const tile::Tile weights = k.registers(variant.dtype, tile::wgmma_a(variant.dtype, chunk));
  const tile::Tile output =
      tile::accumulator(k, tile::Scope::warpgroup, {warpgroup_queries, variant.head_size});
  const Reg has_output = k.ptx().reg(pred, "has_output");
  const Turns turns(k.ptx(), k.warpgroup(), variant.consumers());
  const OnlineSoftmax softmax(k.ptx(), scores, block.scale);
  const OutputWriter writer(k, variant, block.outputs);
  Consumer{k,       block,  queries,    keys,  values,  scores,
           weights, output, has_output, turns, softmax, writer}
      .run();
}

}  // namespace warpsmith::kernels::attention_sm90
