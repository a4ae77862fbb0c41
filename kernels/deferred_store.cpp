#include "deferred_store.hpp"

#include "gemm_sm90.hpp"

namespace warpsmith::kernels {
namespace {

using gemm_sm90::part_columns;
using gemm_sm90::part_rows;
using gemm_sm90::swizzle;
using gemm_sm90::tile_n;

constexpr int parts = tile_n / part_columns;
constexpr int row_bytes = part_columns * size_of(bf16);
constexpr int part_bytes = part_rows * row_bytes;
constexpr int buffers_per_warp = 2;
static_assert(parts % buffers_per_warp == 0, "the buffers must alternate from tile to tile too");

// One `stmatrix.x4` writes 16 rows by 16 columns, from four registers in each lane.
constexpr int square_columns = 16;
constexpr int squares_in_part = part_columns / square_columns;

// Lanes 0 to 15 address the rows of a square's left half, and lanes 16 to 31 those of its right.
Expr first_square_offset(Reg lane) {
  return swizzled(lane % part_rows * row_bytes + lane / part_rows * 16, swizzle);
}

}  // namespace

Variable DeferredStore::allocate(ptx::Builder& k, int warps) {
  return k.dynamic_shared(warps * buffers_per_warp * part_bytes, 1024);
}

DeferredStore::DeferredStore(ptx::Builder& k, Reg map, Variable staging, Reg warp, Reg lane)
    : k(k),
      map_(map),
      is_leader_(k.let(lane == 0, "is_leader")),
      buffers_(k.let(warp * (buffers_per_warp * part_bytes) + staging, "buffers")),
      lane_offset_(k.let(first_square_offset(lane), "lane_offset")),
      packed_(k.regs(bf16x2, tile_n / 4, "packed")),
      next_part_(k.let(parts, "next_part")),
      row_(k.reg(u32, "store_row")),
      column_(k.reg(u32, "store_column")) {}

void DeferredStore::take(Regs accumulator, const Expr& row, const Expr& column) const {
  k.set(row_, row);
  k.set(column_, column);
  for (int i = 0; i < packed_.size(); ++i) {
    k << ptx::cvt.rn.bf16x2.f32(packed_[i], accumulator[2 * i + 1], accumulator[2 * i]);
  }
  k.set(next_part_, 0);
}

Expr DeferredStore::has_parts_left() const {
  return next_part_ < parts;
}

// Registers cannot be indexed at run time, so each part has its own copy of the code.
void DeferredStore::store_next_part() const {
  for (int part = 0; part < parts; ++part) {
    k.if_(next_part_ == part, [&] { store_part(part); });
  }
  k.set(next_part_, next_part_ + 1);
}

void DeferredStore::flush() const {
  for (int part = 0; part < parts; ++part) {
    k.if_(next_part_ <= part, [&] { store_part(part); });
  }
}

void DeferredStore::finish() const {
  flush();
  k.when(is_leader_) << ptx::cp.async.bulk.wait_group.read(0);
}

void DeferredStore::store_part(int part) const {
  const int buffer = part % buffers_per_warp * part_bytes;

  // TMA must have read the part that used this buffer last.
  k.when(is_leader_) << ptx::cp.async.bulk.wait_group.read(buffers_per_warp - 1);
  k << ptx::bar.warp.sync(-1);

  for (int square = 0; square < squares_in_part; ++square) {
    // Within a row, the swizzle turns an add into an exclusive or.
    const Reg address =
        k.let((lane_offset_ ^ (square * square_columns * size_of(bf16))) + buffers_);
    const Regs fragments = packed_.slice(4 * (part * squares_in_part + square), 4);
    k << ptx::stmatrix.sync.aligned.m8n8.x4.shared.b16(mem(address, buffer), fragments);
  }

  // TMA sees ordinary stores only after each writer has fenced.
  k << ptx::fence.proxy.async.shared_cta();
  k << ptx::bar.warp.sync(-1);

  const Reg column = k.let(column_ + part * part_columns);
  k.when(is_leader_) << ptx::cp.async.bulk.tensor._2d.global.shared_cta.bulk_group(
      ptx::tensor(map_, {column, row_}), mem(buffers_, buffer));
  k.when(is_leader_) << ptx::cp.async.bulk.commit_group();
}

}  // namespace warpsmith::kernels
