#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "tile/blackwell/tcgen05.hpp"
#include "tile/hopper/part_state.hpp"
#include "tile/standard_lowerers.hpp"

namespace warpsmith::tile {
namespace {

// One wgmma has a band of 64 rows, and each of its warps has 16 of them.
constexpr int band_rows = 64;
constexpr int warp_rows = 16;

// One `stmatrix.x4` stores a square of 16 x 16 elements, from four registers.
constexpr int square_columns = 16;
constexpr int square_registers = 4;

constexpr int widest_part_bytes = 128;
constexpr int clipped_bytes = 16;

SharedLayout layout_of_part(const TensorSpec& tensor, Shape shape, Location where) {
  const Type dtype = tensor.dtype;
  require_part(
      dtype == f16 || dtype == bf16 || dtype == f32,
      fmt::format("a TmaStore needs a tensor of f16, bf16 or f32, not {}", to_string(dtype)),
      where);
  require_part(shape.rows > 0 && shape.rows % band_rows == 0 && shape.columns > 0 &&
                   shape.columns % square_columns == 0,
               fmt::format("a TmaStore needs a multiple of 64 rows and of 16 columns, not {}",
                           to_string(shape)),
               where);
  const int bytes = std::gcd(shape.columns * size_of(dtype), widest_part_bytes);
  return {dtype, {warp_rows, bytes / size_of(dtype)}, static_cast<Swizzle>(bytes), where};
}

}  // namespace

TmaStore::TmaStore(Builder& k, const WholeTensor& tensor, Shape shape,
                   const TmaStoreOptions& options, Location where)
    : k_(&k),
      tensor_(tensor.name),
      rank_(static_cast<int>(spec_of(k, tensor, where).shape.size())),
      shape_(shape),
      part_(layout_of_part(spec_of(k, tensor, where), shape, where)),
      options_(options) {
  require_sm_90(k, "TMA", where);
  const TensorSpec spec = spec_of(k, tensor, where);
  require_part(rank_ >= 2 && rank_ <= TensorMapSpec::max_rank && spec.direction != Direction::input,
               "a TmaStore needs an output of rank 2 to 5", where);
  require_part(options.buffers == 1 || options.buffers == 2,
               fmt::format("a warp has 1 or 2 staging buffers, not {}", options.buffers), where);
  require_part(!options.is_deferred || spec.dtype != f32,
               "a deferred store needs a tensor of 16-bit elements", where);
  // Otherwise a store would write past the end of each row.
  k.signature().requirements.push_back(
      {spec.shape.back() * size_of(spec.dtype) % clipped_bytes == 0,
       fmt::format("TMA stores the rows of {} in units of 16 bytes", tensor_),
       std::accumulate(spec.shape.begin(), spec.shape.end(), Expr(1), min) == 0});
  map_ = declare_map(k, part_.map(tensor_, rank_), where);
}

TmaStore::Writer::Writer(const TmaStore& store)
    : store_(store),
      part_{store.part_.dtype(),
            store.part_.shape(),
            {},
            mma_accumulator().repeated({1, store.part_.shape().columns / 8})} {}

TmaStore::Writer TmaStore::writer(Location where) const {
  Builder& k = *k_;
  const PartCall call(k, where);
  Writer writer(*this);
  writer.id_ = parts_of(k).open_writers.size();
  parts_of(k).open_writers.emplace_back(call.caller());

  const Tile all = k.shared(part_, k.warps() * options_.buffers, tensor_ + "_staging");
  writer.buffers_ = all.stage(k.warp() * options_.buffers);
  Expr& address = writer.buffers_.memory->base.address;
  address = k.let(address, "staging");
  // Without the shuffle, ptxas moves the address into uniform registers anew for every store.
  writer.map_ = k.shuffle(map_address(k, map_), 0);
  const Reg lane = k.let(k.thread(Scope::warp), "lane");
  writer.is_leader_ = k.let(lane == 0, "is_leader");

  if (part_.dtype() != f32) {
    // Lanes 0 to 15 address the rows of a square's left half, and the others those of its right.
    const Expr offset = part_.layout().offset({lane % warp_rows, lane / warp_rows * 8});
    const Reg first = k.let(offset * 2 + address, "square");
    for (int column = 0; column < part_.shape().columns; column += square_columns) {
      // Within a row, the swizzle turns an add into an exclusive or. Only a store inside the main
      // loop is worth a register for each square.
      const Expr square = first ^ (column * 2);
      writer.squares_.push_back(options_.is_deferred ? k.let(square) : square);
    }
  }
  if (options_.is_deferred) {
    const int registers = shape_.rows * shape_.columns / (warps_in_warpgroup * warp_lanes * 2);
    writer.waiting_ = {k.regs(b32, registers, "rounded"), k.let(writer.parts(), "next_part"),
                       k.regs(u32, rank_, "store_at")};
  }
  return writer;
}

int TmaStore::Writer::parts_in_band() const {
  return store_.shape_.columns / part_.shape.columns;
}

int TmaStore::Writer::parts() const {
  return store_.shape_.rows / band_rows * parts_in_band();
}

void TmaStore::Writer::store(const Tile& sums, const Coordinates& at, Location where) const {
  const Shape shape = store_.shape_;
  const Values values = [&](int value) {
    return sums.element(value);
  };
  if (sums.fragment && sums.fragment == sums_for(*store_.k_, Scope::warpgroup, shape)) {
    store(values, at, where);
    return;
  }
  require_part(shape.rows == tensor_memory_lanes &&
                   sums.fragment == tmem_fragment(TmemAccess::shape_16x256b, shape),
               fmt::format("this store takes a warpgroup's accumulator of {}, from wgmma or from a "
                           "tmem_load in the shape 16x256b",
                           to_string(shape)),
               where);
  require_part(!waiting_, "a tile from tensor memory needs a store that is not deferred", where);
  // A warp's two bands are adjacent, where those of wgmma have the other warps' between them.
  const PartCall call(*store_.k_, where);
  store_now(values, warp_coordinates(at, 2 * warp_rows, call.caller()), warp_rows);
}

void TmaStore::Writer::store(const Values& values, const Coordinates& at, Location where) const {
  flush(where);
  store_after_flush(values, at, where);
}

void TmaStore::Writer::store_after_flush(const Values& values, const Coordinates& at,
                                         Location where) const {
  Builder& k = *store_.k_;
  const PartCall call(k, where);
  const Coordinates own = warp_coordinates(at, warp_rows, call.caller());
  if (!waiting_) {
    store_now(values, own, band_rows);
    return;
  }
  const int in_part = waiting_->rounded.size() / parts();
  for (int part = 0; part < parts(); ++part) {
    round(waiting_->rounded.slice(part * in_part, in_part), values, part);
  }
  for (int dimension = 0; dimension < store_.rank_; ++dimension) {
    k.set(waiting_->at[dimension], cast(u32, own[dimension]));
  }
  k.set(waiting_->next_part, 0);
}

Coordinates TmaStore::Writer::warp_coordinates(const Coordinates& at, int rows_apart,
                                               Location where) const {
  Builder& k = *store_.k_;
  require_part(std::ssize(at) == store_.rank_,
               fmt::format("a store to '{}' takes {} coordinates, not {}", store_.tensor_,
                           store_.rank_, at.size()),
               where);
  Coordinates own = at;
  own.end()[-2] = k.let(own.end()[-2] + k.warp() % warps_in_warpgroup * rows_apart);
  return own;
}

// Each part is rounded just before it is stored, because few registers may be free.
void TmaStore::Writer::store_now(const Values& values, const Coordinates& at,
                                 int bands_apart) const {
  for (int part = 0; part < parts(); ++part) {
    const Regs rounded = store_.k_->registers(part_.dtype, *part_.fragment).regs;
    round(rounded, values, part);
    store_part(rounded, at, part, bands_apart);
  }
}

// Registers cannot be indexed at run time, so each part has its own copy of the code.
void TmaStore::Writer::store_some(const Expr& iteration, Location where) const {
  if (!waiting_) {
    return;
  }
  Builder& k = *store_.k_;
  const PartCall call(k, where);
  const Reg next_part = waiting_->next_part;
  const auto store_next_part = [&] {
    for (int part = 0; part < parts(); ++part) {
      k.if_(next_part == part, [&] { store_waiting_part(part); });
    }
    k.set(next_part, next_part + 1);
  };
  k.if_(next_part < parts(), [&] { k.if_((iteration & 1) == 1, store_next_part); });
}

void TmaStore::Writer::flush(Location where) const {
  if (!waiting_) {
    return;
  }
  Builder& k = *store_.k_;
  const PartCall call(k, where);
  for (int part = 0; part < parts(); ++part) {
    k.if_(waiting_->next_part <= part, [&] { store_waiting_part(part); });
  }
  k.set(waiting_->next_part, parts());
}

void TmaStore::Writer::finish(Location where) const {
  Builder& k = *store_.k_;
  const PartCall call(k, where);
  flush();
  k.ptx().when(is_leader_) << ptx::cp.async.bulk.wait_group.read(0);
  parts_of(k).open_writers.at(id_).reset();
}

void TmaStore::Writer::round(Regs to, const Values& values, int part) const {
  Tile rounded = part_;
  rounded.regs = to;
  const int first = part * part_.fragment->values();
  assign(*store_.k_, rounded, [&](int value) { return cast(part_.dtype, values(first + value)); });
}

void TmaStore::Writer::stage(Regs rounded, int buffer) const {
  Builder& k = *store_.k_;
  if (part_.dtype == f32) {
    Tile from = part_;
    from.regs = rounded;
    copy(k, Scope::warp, buffers_.stage(buffer), from);
    return;
  }
  for (int square = 0; square < std::ssize(squares_); ++square) {
    k << ptx::stmatrix.sync.aligned.m8n8.x4.shared.b16(
        mem(in_register(k, squares_[square]), std::int64_t{buffer} * store_.part_.bytes()),
        rounded.slice(square * square_registers, square_registers));
  }
}

void TmaStore::Writer::store_part(Regs rounded, const Coordinates& at, int part,
                                  int bands_apart) const {
  using ptx::Mod;
  Builder& k = *store_.k_;
  const int buffers = store_.options_.buffers;
  // TMA must have read the part that last used this buffer. With an odd number of parts, a tile's
  // first part reuses the buffer of the most recent store.
  const int still_reading = part == 0 && parts() % buffers != 0 ? 0 : buffers - 1;
  k.ptx().when(is_leader_) << ptx::cp.async.bulk.wait_group.read(still_reading);
  k.barrier(Scope::warp);
  stage(rounded, part % buffers);
  // TMA sees ordinary stores only after each writer has fenced.
  k << ptx::fence.proxy.async.shared_cta();
  k.barrier(Scope::warp);

  Coordinates corner = at;
  corner.end()[-2] = corner.end()[-2] + part / parts_in_band() * bands_apart;
  corner.back() = corner.back() + part % parts_in_band() * part_.shape.columns;
  const ptx::Compound to = box_operand(k, map_, corner);
  const Address<Reg> from = k.address(buffers_.stage(part % buffers).memory->base);
  const ptx::Mnemonic copy =
      ptx::cp.async.bulk
          .tensor[dimensions_of(store_.rank_)][Mod::global][Mod::shared_cta][Mod::bulk_group];
  k.ptx().when(is_leader_) << copy(to, from) << ptx::cp.async.bulk.commit_group();
}

void TmaStore::Writer::store_waiting_part(int part) const {
  const Waiting& waiting = waiting_.value();
  const int in_part = waiting.rounded.size() / parts();
  Coordinates at;
  for (const Reg coordinate : waiting.at) {
    at.emplace_back(coordinate);
  }
  store_part(waiting.rounded.slice(part * in_part, in_part), at, part, band_rows);
}

}  // namespace warpsmith::tile
