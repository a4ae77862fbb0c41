#include "gemm/hopper/tile_store.hpp"

namespace warpsmith::kernels::gemms {
namespace {

// A lane's registers for one part.
constexpr int values_in_part = part_columns / 2;
constexpr int pairs_in_part = part_columns / 4;

// Whether the warp's rows cross the end of a group, where TMA would overwrite the next group.
Expr ends_group(const Tile& corner) {
  return corner.row + warp_rows > corner.row_end;
}

Tile moved_across(ptx::Builder& k, Tile corner, int columns) {
  corner.column = k.let(corner.column + columns);
  return corner;
}

}  // namespace

Reg TileStore::declare_map(ptx::Builder& k, const Variant& variant) {
  const std::vector box = box_of(variant.batching == Batching::batches, warp_rows, part_columns);
  return ptx::tensor_map_param(k, "c_map", {"c", box, swizzle});
}

TileStore::TileStore(ptx::Builder& k, const Variant& variant, const Output& output, Reg map,
                     const Expr& buffers, Reg lane)
    : k(k),
      variant_(variant),
      output_(output),
      parts_in_band_(variant.out_tile_columns() / part_columns),
      parts_(bands_in_warpgroup(variant.config) * parts_in_band_),
      map_(map),
      staging_(k, buffers, lane) {
  if (can_defer_store(variant.config, variant.promotes, variant.out_tile_columns())) {
    Tile corner = {k.reg(u32, "store_row"), k.reg(u32, "store_column"), {}, std::nullopt};
    if (variant.batching == Batching::batches) {
      corner.batch = k.reg(u32, "store_batch");
    }
    deferred_ = {k.regs(b32, parts_ * pairs_in_part, "packed"), k.let(parts_, "next_part"), corner};
  }
}

void TileStore::take(Regs values, const Tile& corner, int band) const {
  const int in_parts = parts_in_band_ * values_in_part;
  if (deferred_) {
    defer(values.slice(0, in_parts), corner, band);
  } else {
    store_now(values.slice(0, in_parts), corner);
  }
  if (in_parts < values.size()) {
    output_.store(values.slice(in_parts, values.size() - in_parts),
                  moved_across(k, corner, parts_in_band_ * part_columns));
  }
}

void TileStore::round(Regs packed, Regs values) const {
  const ptx::Mnemonic convert = ptx::cvt.rn[pair_of(variant_.out_dtype)][f32];
  for (int i = 0; i < packed.size(); ++i) {
    k << convert(packed[i], values[2 * i + 1], values[2 * i]);
  }
}

void TileStore::defer(Regs values, const Tile& corner, int band) const {
  const int pairs = values.size() / 2;
  const Regs packed = deferred_->packed.slice(band * pairs, pairs);
  round(packed, values);
  if (band > 0) {
    return;
  }
  k.set(deferred_->corner.row, corner.row);
  k.set(deferred_->corner.column, corner.column);
  if (deferred_->corner.batch) {
    k.set(*deferred_->corner.batch, *corner.batch);
  }
  k.set(deferred_->next_part, 0);
  if (variant_.batching == Batching::groups) {
    k.if_(ends_group(corner), [&] {
      k.set(deferred_->next_part, parts_);
      output_.store(packed, corner);
    });
  }
}

// Each part is rounded just before it is stored, because few registers are free.
void TileStore::store_now(Regs values, const Tile& corner) const {
  const auto store_parts = [&] {
    for (int part = 0; part < parts_in_band_; ++part) {
      const Regs packed = k.regs(b32, pairs_in_part);
      round(packed, values.slice(part * values_in_part, values_in_part));
      store_part(packed, corner, part);
    }
  };
  if (variant_.batching == Batching::groups) {
    k.if_(ends_group(corner), [&] { output_.store(values, corner); }, store_parts);
  } else {
    store_parts();
  }
}

// Registers cannot be indexed at run time, so each part has its own copy of the code.
void TileStore::store_some(Reg slice) const {
  if (!deferred_) {
    return;
  }
  const Reg next_part = deferred_->next_part;
  const auto store_next_part = [&] {
    for (int index = 0; index < parts_; ++index) {
      k.if_(next_part == index, [&] { store_deferred_part(index); });
    }
    k.set(next_part, next_part + 1);
  };
  k.if_(next_part < parts_, [&] { k.if_((slice & 1) == 1, store_next_part); });
}

void TileStore::flush() const {
  for (int index = 0; deferred_ && index < parts_; ++index) {
    k.if_(deferred_->next_part <= index, [&] { store_deferred_part(index); });
  }
}

void TileStore::wait_until_read() const {
  staging_.wait_until_read(0);
}

void TileStore::store_deferred_part(int index) const {
  Tile corner = deferred_->corner;
  if (index >= parts_in_band_) {
    corner.row = k.let(corner.row + index / parts_in_band_ * band_rows);
  }
  store_part(deferred_->packed.slice(index * pairs_in_part, pairs_in_part), corner,
             index % parts_in_band_);
}

void TileStore::store_part(Regs packed, const Tile& corner, int part) const {
  constexpr int squares = Staging::squares_in_panel;
  const int buffer = part % 2;

  // TMA must have finished reading the part that last used this buffer. If a band has an odd number
  // of parts, its first part reuses the buffer of the most recent store.
  staging_.reclaim(part == 0 && parts_in_band_ % 2 == 1 ? 0 : 1);
  for (int square = 0; square < squares; ++square) {
    staging_.write_square(buffer * squares + square, packed.slice(4 * square, 4));
  }
  staging_.publish();

  const Reg column = k.let(corner.column + part * part_columns);
  if (variant_.batching == Batching::batches) {
    k.when(staging_.is_leader()) << ptx::cp.async.bulk.tensor._3d.global.shared_cta.bulk_group(
        ptx::tensor(map_, {column, corner.row, *corner.batch}), staging_.panel(buffer));
  } else {
    k.when(staging_.is_leader()) << ptx::cp.async.bulk.tensor._2d.global.shared_cta.bulk_group(
        ptx::tensor(map_, {column, corner.row}), staging_.panel(buffer));
  }
  k.when(staging_.is_leader()) << ptx::cp.async.bulk.commit_group();
}

}  // namespace warpsmith::kernels::gemms
