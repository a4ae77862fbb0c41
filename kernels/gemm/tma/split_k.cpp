#include "gemm/tma/split_k.hpp"

#include <algorithm>

namespace warpsmith::kernels::gemms {
namespace {

// A thread's four sums for eight columns. Those of neighbouring threads lie side by side.
constexpr int quad_bytes = 16;

// A share is at most half of a tile, so the other half's registers are free.
constexpr int spare_registers = 32;

struct Exchange {
  ptx::Builder& k;
  int splits;
  int quad_pitch;
  Reg start;  // The address of the first quad that this thread adds up.

  Regs gather(int first_quad, int quads) const {
    const Regs sums = k.regs(f32, 4 * quads, "sums");
    for (int block = 0; block < splits; ++block) {
      const Reg address = k.reg(u32);
      k << ptx::mapa.shared_cluster.u32(address, start, block);
      const Regs part = block == 0 ? sums : k.regs(f32, sums.size());
      for (int quad = 0; quad < quads; ++quad) {
        k << ptx::ld.shared_cluster.v4.f32(part.slice(4 * quad, 4),
                                           mem(address, (first_quad + quad) * quad_pitch));
      }
      for (int i = 0; i < sums.size() && block > 0; ++i) {
        k.set(sums[i], sums[i] + part[i]);
      }
    }
    return sums;
  }
};

// It releases and acquires, so it orders the accesses to other blocks' shared memory.
void cluster_barrier(ptx::Builder& k) {
  k << ptx::barrier.cluster.arrive();
  k << ptx::barrier.cluster.wait();
}

}  // namespace

// The tiles of a partial last wave are split only if each gets a cluster, because two rounds of
// split tiles would take as long as whole tiles.
Reg TileDivision::count_split_tiles() const {
  const Reg rest = k.let(schedule_.count() % ptx::nctaid.x);
  return k.let(select(rest <= schedule_.own_range().step, rest, 0), "split_tiles");
}

void TileDivision::for_each_whole_tile(const tile::TileSchedule::Body& body) const {
  if (config_.splits_last_wave) {
    const Expr end = schedule_.count() - count_split_tiles();
    schedule_.for_each_tile({ptx::ctaid.x, ptx::nctaid.x, end}, body);
  } else if (config_.splits == 1) {
    schedule_.for_each_tile(body);
  }
}

void TileDivision::with_split_tile(const tile::TileSchedule::Body& body) const {
  const Expr cluster = schedule_.own_range().first;
  if (config_.splits_last_wave) {
    const Reg count = count_split_tiles();
    k.if_(cluster < count, [&] { body(schedule_.tile(schedule_.count() - count + cluster)); });
  } else if (config_.splits > 1) {
    body(schedule_.tile(cluster));
  }
}

Depth TileDivision::share_of(const Expr& slices) const {
  const Expr rank = ptx::cluster_ctarank;
  const Reg first = k.let(rank * slices / config_.splits, "first_slice");
  return {first, k.let((rank + 1) * slices / config_.splits - first, "slices")};
}

void TileDivision::for_each_tile(const Expr& slices, const DepthBody& body) const {
  for_each_whole_tile([&](const tile::ScheduledTile& tile) { body(tile, {0, slices}); });
  with_split_tile([&](const tile::ScheduledTile& tile) { body(tile, share_of(slices)); });
}

void attend_exchange(ptx::Builder& k) {
  cluster_barrier(k);
  cluster_barrier(k);
}

void add_up_and_store(ptx::Builder& k, const Variant& variant, const Output& output,
                      Regs accumulator, const Corner& corner, const OperandRing& operands) {
  k.reuse_dynamic_shared("partial_sums");
  const Expr scratch = operands.ring.tiles(operands.left).memory.value().base.address;
  const Reg rank = k.let(ptx::cluster_ctarank, "rank");
  const int threads = 2 * variant.config.tile_m;
  const int quad_pitch = threads * quad_bytes;
  const Reg own = k.let(ptx::tid.x % threads * quad_bytes + scratch);
  k << ptx::bar.sync(1, threads);
  for (int quad = 0; quad < accumulator.size() / 4; ++quad) {
    k << ptx::st.shared.v4.f32(mem(own, quad * quad_pitch), accumulator.slice(4 * quad, 4));
  }
  cluster_barrier(k);

  const int out_quads = variant.out_tile_columns() / 8;
  const int share = std::max(out_quads / variant.config.splits, 1);
  k.if_(rank < out_quads / share, [&] {
    const Exchange exchange = {k, variant.config.splits, quad_pitch,
                               k.let(rank * (share * quad_pitch) + own)};
    const Sums sums = {
        exchange.gather(0, share),
        variant.is_gated() ? std::optional(exchange.gather(out_quads, share)) : std::nullopt};
    Corner place = corner;
    place.column = k.let(corner.column + rank * (8 * share));
    InputReader inputs = output.read_inputs(place, 8 * share, spare_registers);
    output.run_epilogue(sums, inputs);
    output.store(sums.values, place);
  });
  k.comment("A block must not exit while another may still read its shared memory.");
  cluster_barrier(k);
}

}  // namespace warpsmith::kernels::gemms
