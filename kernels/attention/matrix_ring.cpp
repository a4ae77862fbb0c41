#include "attention/matrix_ring.hpp"

#include "attention/variant.hpp"

namespace warpsmith::kernels::attention_sm90 {

MatrixRing::MatrixRing(ptx::Builder& k, Reg map, const Shape& shape)
    : k(k),
      map_(map),
      shape_(shape),
      stages_(k.dynamic_shared(shape.stages * stage_bytes(), 1024)),
      barriers_(k, shape.stages) {}

tile::SharedLayout MatrixRing::layout() const {
  return {b16, {shape_.rows, shape_.panels * panel_columns}, swizzle};
}

int MatrixRing::panel_bytes() const {
  return shape_.rows * panel_row_bytes;
}

int MatrixRing::stage_bytes() const {
  return shape_.panels * panel_bytes();
}

void MatrixRing::init(int consumer_warps) const {
  k << ptx::prefetch.tensormap(mem(map_));
  barriers_.init(1, shape_.sharers * consumer_warps);
}

void MatrixRing::load(Cursor at, Reg batch, Reg head, Reg first_row) const {
  const Reg full = k.let(barriers_.full(at.stage));
  const Reg stage = k.let(at.stage * stage_bytes() + stages_);
  k << ptx::mbarrier.arrive.expect_tx.shared_cta.b64(ptx::sink, mem(full), stage_bytes());
  Reg row = first_row;
  if (shape_.sharers > 1) {
    const Reg skipped = k.let(ptx::cluster_ctarank * (shape_.rows / shape_.sharers));
    row = k.let(first_row + skipped);
    k.set(stage, stage + skipped * panel_row_bytes);
  }
  const auto& copy = ptx::cp.async.bulk.tensor._4d.shared_cluster.global.mbarrier_complete_tx_bytes;
  for (int panel = 0; panel < shape_.panels; ++panel) {
    const Address<Reg> to = mem(stage, panel * panel_bytes());
    const Reg column = k.let(panel * panel_columns);
    if (shape_.sharers > 1) {
      k << copy.multicast_cluster(to, ptx::tensor(map_, {column, row, head, batch}), mem(full),
                                  (1 << shape_.sharers) - 1);
    } else {
      k << copy(to, ptx::tensor(map_, {column, row, head, batch}), mem(full));
    }
  }
  barriers_.advance(at);
}

void MatrixRing::prefetch(Reg batch, Reg head, Reg first_row) const {
  for (int panel = 0; panel < shape_.panels; ++panel) {
    const Reg column = k.let(panel * panel_columns);
    k << ptx::cp.async.bulk.prefetch.tensor._4d.L2.global(
        ptx::tensor(map_, {column, first_row, head, batch}));
  }
}

// A block must not exit while another may still arrive on its barriers. Once every stage is empty,
// all those arrivals have come, and every block has read what this one has multicast.
void MatrixRing::close(Cursor at) const {
  k << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(k.let(barriers_.full(at.stage))));
  if (shape_.sharers == 1) {
    return;
  }
  for (int stage = 1; stage < shape_.stages; ++stage) {
    barriers_.advance(at);
    barriers_.wait_empty(at);
  }
}

// Lane r arrives in block r. The default scope is enough to reuse a buffer.
void MatrixRing::release(Cursor at, Reg lane, const Expr& is_due) const {
  const Reg empty = k.let(barriers_.empty(at.stage));
  if (shape_.sharers == 1) {
    k.when(lane == 0 && is_due) << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(empty));
    return;
  }
  k << ptx::mapa.shared_cluster.u32(empty, empty, k.let(lane % shape_.sharers));
  k.when(lane < shape_.sharers && is_due)
      << ptx::mbarrier.arrive.shared_cluster.b64(ptx::sink, mem(empty));
}

}  // namespace warpsmith::kernels::attention_sm90
