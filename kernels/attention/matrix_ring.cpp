#include "matrix_ring.hpp"

#include "variant.hpp"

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
  barriers_.init(1, consumer_warps);
}

void MatrixRing::load(Cursor at, Reg batch, Reg head, Reg first_row) const {
  const Reg full = k.let(barriers_.full(at.stage));
  const Reg stage = k.let(at.stage * stage_bytes() + stages_);
  k << ptx::mbarrier.arrive.expect_tx.shared_cta.b64(ptx::sink, mem(full), stage_bytes());
  for (int panel = 0; panel < shape_.panels; ++panel) {
    const Reg column = k.let(panel * panel_columns);
    k << ptx::cp.async.bulk.tensor._4d.shared_cluster.global.mbarrier_complete_tx_bytes(
        mem(stage, panel * panel_bytes()), ptx::tensor(map_, {column, first_row, head, batch}),
        mem(full));
  }
  barriers_.advance(at);
}

void MatrixRing::load_nothing(Cursor at) const {
  k << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(k.let(barriers_.full(at.stage))));
}

void MatrixRing::release(Cursor at, Reg is_leader) const {
  const Reg empty = k.let(barriers_.empty(at.stage));
  k.when(is_leader) << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(empty));
  barriers_.advance(at);
}

}  // namespace warpsmith::kernels::attention_sm90
