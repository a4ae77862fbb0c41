#include "deferred_store.hpp"

namespace warpsmith::kernels::gemms {
namespace {

constexpr int element_bytes = 2;
constexpr int part_columns = row_bytes / element_bytes;
constexpr int part_bytes = warp_rows * row_bytes;

// One `stmatrix.x4` writes 16 rows by 16 columns, from four registers in each lane.
constexpr int square_columns = 16;
constexpr int squares_in_part = part_columns / square_columns;

// Lanes 0 to 15 address the rows of a square's left half, and lanes 16 to 31 those of its right.
Expr first_square_offset(Reg lane) {
  return swizzled(lane % warp_rows * row_bytes + lane / warp_rows * 16, swizzle);
}

}  // namespace

Reg DeferredStore::declare_map(Parameters& parameters, const Variant& variant) {
  const std::vector box = box_of(variant.batching == Batching::batches, warp_rows, part_columns);
  return parameters.map({"c", box, swizzle});
}

DeferredStore::DeferredStore(ptx::Builder& k, const Variant& variant, Reg map, const Expr& buffers,
                             Reg lane)
    : k(k),
      pair_(pair_of(variant.out_dtype)),
      parts_(variant.out_tile_columns() / part_columns),
      map_(map),
      is_leader_(k.let(lane == 0, "is_leader")),
      buffers_(k.let(buffers, "buffers")),
      lane_offset_(k.let(first_square_offset(lane), "lane_offset")),
      packed_(k.regs(b32, variant.out_tile_columns() / 4, "packed")),
      next_part_(k.let(parts_, "next_part")),
      row_(k.reg(u32, "store_row")),
      column_(k.reg(u32, "store_column")),
      batch_(variant.batching == Batching::batches ? std::optional(k.reg(u32, "store_batch"))
                                                   : std::nullopt) {}

void DeferredStore::take(Regs values, const Tile& corner) const {
  k.set(row_, corner.row);
  k.set(column_, corner.column);
  if (batch_) {
    k.set(*batch_, *corner.batch);
  }
  const ptx::Mnemonic round = ptx::cvt.rn[pair_][f32];
  for (int i = 0; i < packed_.size(); ++i) {
    k << round(packed_[i], values[2 * i + 1], values[2 * i]);
  }
  k.set(next_part_, 0);
}

Regs DeferredStore::give_back() const {
  k.set(next_part_, parts_);
  return packed_;
}

Expr DeferredStore::has_parts_left() const {
  return next_part_ < parts_;
}

// Registers cannot be indexed at run time, so each part has its own copy of the code.
void DeferredStore::store_next_part() const {
  for (int part = 0; part < parts_; ++part) {
    k.if_(next_part_ == part, [&] { store_part(part); });
  }
  k.set(next_part_, next_part_ + 1);
}

void DeferredStore::flush() const {
  for (int part = 0; part < parts_; ++part) {
    k.if_(next_part_ <= part, [&] { store_part(part); });
  }
}

void DeferredStore::wait_until_read() const {
  k.when(is_leader_) << ptx::cp.async.bulk.wait_group.read(0);
}

void DeferredStore::store_part(int part) const {
  const int buffer = part % 2 * part_bytes;

  // TMA must have read the part that used this buffer last. With an odd count of parts, that is the
  // very last one for a tile's first.
  k.when(is_leader_) << ptx::cp.async.bulk.wait_group.read(part == 0 && parts_ % 2 == 1 ? 0 : 1);
  k << ptx::bar.warp.sync(-1);

  for (int square = 0; square < squares_in_part; ++square) {
    // Within a row, the swizzle turns an add into an exclusive or.
    const Reg address =
        k.let((lane_offset_ ^ (square * square_columns * element_bytes)) + buffers_);
    const Regs fragments = packed_.slice(4 * (part * squares_in_part + square), 4);
    k << ptx::stmatrix.sync.aligned.m8n8.x4.shared.b16(mem(address, buffer), fragments);
  }

  // TMA sees ordinary stores only after each writer has fenced.
  k << ptx::fence.proxy.async.shared_cta();
  k << ptx::bar.warp.sync(-1);

  const Reg column = k.let(column_ + part * part_columns);
  if (batch_) {
    k.when(is_leader_) << ptx::cp.async.bulk.tensor._3d.global.shared_cta.bulk_group(
        ptx::tensor(map_, {column, row_, *batch_}), mem(buffers_, buffer));
  } else {
    k.when(is_leader_) << ptx::cp.async.bulk.tensor._2d.global.shared_cta.bulk_group(
        ptx::tensor(map_, {column, row_}), mem(buffers_, buffer));
  }
  k.when(is_leader_) << ptx::cp.async.bulk.commit_group();
}

}  // namespace warpsmith::kernels::gemms
