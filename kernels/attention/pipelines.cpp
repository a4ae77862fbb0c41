#include "attention/pipelines.hpp"

#include "common/hopper_parts.hpp"

namespace warpsmith::kernels::attention_sm90 {
namespace {

constexpr int tile_bytes = 4 * size_of(u32);

MatrixRing::Shape chunk_ring(const Variant& variant) {
  return {.stages = variant.chunk_stages(),
          .rows = variant.chunk_keys(),
          .panels = variant.panels(),
          .sharers = variant.cluster_blocks()};
}

}  // namespace

Pipelines::Pipelines(ptx::Builder& k, const Variant& variant, Reg q_map, Reg k_map, Reg v_map)
    : k(k),
      variant_(variant),
      queries_(k, q_map, {variant.query_stages(), variant.tile_queries(), variant.panels()}),
      keys_(k, k_map, chunk_ring(variant)),
      values_(k, v_map, chunk_ring(variant)),
      tiles_(k.dynamic_shared(variant.query_stages() * tile_bytes, tile_bytes)) {}

void Pipelines::init(int consumer_warps) const {
  for (const MatrixRing* ring : {&queries_, &keys_, &values_}) {
    ring->init(consumer_warps);
  }
}

void Pipelines::produce(Reg warp, const Schedule& schedule, Reg group) const {
  k.if_(warp == 0, [&] { in_elected_lane(k, [&] { produce_queries(schedule); }); });
  k.if_(warp == 1, [&] { in_elected_lane(k, [&] { produce_chunks(keys_, schedule, group); }); });
  k.if_(warp == 2, [&] { in_elected_lane(k, [&] { produce_chunks(values_, schedule, group); }); });
}

void Pipelines::produce_queries(const Schedule& schedule) const {
  const ptx::MbarrierRing& barriers = queries_.barriers();
  const MatrixRing::Cursor at = barriers.producer();
  schedule.for_each_tile([&](const Tile& tile) {
    if (variant_.query_stages() == 1) {
      // A single stage is released only just before the next queries are needed, so prefetch them.
      queries_.prefetch(tile.batch, tile.head, tile.first_query);
    }
    barriers.wait_empty(at);
    k << ptx::st.shared.v4.u32(mem(tile_address(at)),
                               {tile.batch, tile.head, tile.first_query, tile.chunks});
    queries_.load(at, tile.batch, tile.head, tile.first_query);
  });

  barriers.wait_empty(at);
  k << ptx::st.shared.v4.u32(mem(tile_address(at)), {0, 0, 0, 0});
  queries_.close(at);
}

void Pipelines::produce_chunks(const MatrixRing& ring, const Schedule& schedule, Reg group) const {
  const MatrixRing::Cursor at = ring.barriers().producer();
  schedule.for_each_tile([&](const Tile& tile) {
    const Reg head = k.let(tile.head / group, "kv_head");
    const Reg first_key = k.let(tile.chunks * variant_.chunk_keys(), "first_key");
    k.do_while(
        [&] {
          k.set(first_key, first_key - variant_.chunk_keys());
          ring.barriers().wait_empty(at);
          ring.load(at, tile.batch, head, first_key);
        },
        first_key != 0);
  });

  ring.barriers().wait_empty(at);
  ring.close(at);
}

Tile Pipelines::wait_for_tile(MatrixRing::Cursor at) const {
  const Regs fields = k.regs(u32, 4, "tile");
  queries_.barriers().wait_full(at);
  k << ptx::ld.shared.v4.u32(fields, mem(tile_address(at)));
  return {fields[0], fields[1], fields[2], fields[3]};
}

Reg Pipelines::tile_address(MatrixRing::Cursor at) const {
  return k.let(at.stage * tile_bytes + tiles_);
}

}  // namespace warpsmith::kernels::attention_sm90
