#include "deferred_store.hpp"

namespace warpsmith::kernels::gemms {
namespace {

constexpr int part_columns = 64;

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
      staging_(k, buffers, lane),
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
  staging_.wait_until_read(0);
}

void DeferredStore::store_part(int part) const {
  constexpr int squares = Staging::squares_in_panel;
  const int buffer = part % 2;

  // TMA must have read the part that used this buffer last. With an odd count of parts, that is the
  // very last one for a tile's first.
  staging_.reclaim(part == 0 && parts_ % 2 == 1 ? 0 : 1);
  for (int square = 0; square < squares; ++square) {
    staging_.write_square(buffer * squares + square,
                          packed_.slice(4 * (part * squares + square), 4));
  }
  staging_.publish();

  const Reg column = k.let(column_ + part * part_columns);
  if (batch_) {
    k.when(staging_.is_leader()) << ptx::cp.async.bulk.tensor._3d.global.shared_cta.bulk_group(
        ptx::tensor(map_, {column, row_, *batch_}), staging_.panel(buffer));
  } else {
    k.when(staging_.is_leader()) << ptx::cp.async.bulk.tensor._2d.global.shared_cta.bulk_group(
        ptx::tensor(map_, {column, row_}), staging_.panel(buffer));
  }
  k.when(staging_.is_leader()) << ptx::cp.async.bulk.commit_group();
}

}  // namespace warpsmith::kernels::gemms
