#include "gemm/hopper/block_scales.hpp"

#include <map>
#include <utility>

#include "gemm/epilogue/fragment_view.hpp"

namespace warpsmith::kernels::gemms {
namespace {

constexpr int scale_bytes = 4;

// Loads one side's entries of a slice, each once, in vectors of `width`.
class EntryReader {
 public:
  EntryReader(tile::Builder& k, const Expr& address, int width)
      : k(k), address_(k.let(address)), width_(width) {}

  Reg operator()(int entry) {
    const int first = entry / width_ * width_;
    const auto [known, is_new] = vectors_.try_emplace(first);
    if (is_new) {
      using ptx::Mod;
      const Mod wide = width_ == 2 ? Mod::v2 : Mod::v4;
      known->second = k.regs(f32, width_, "scales");
      k << ptx::ld.shared[width_ == 1 ? Mod::none : wide][f32](known->second,
                                                               mem(address_, first * scale_bytes));
    }
    return known->second[entry - first];
  }

 private:
  tile::Builder& k;
  Reg address_;
  int width_;
  std::map<int, Regs> vectors_;
};

// Equal pairs share one product.
std::vector<Reg> products_of(tile::Builder& k, const std::vector<std::pair<Reg, Reg>>& pairs) {
  std::map<std::pair<std::size_t, std::size_t>, Reg> known;
  std::vector<Reg> products;
  for (const auto& [left, right] : pairs) {
    const auto [product, is_new] = known.try_emplace({left.id.index, right.id.index});
    if (is_new) {
      product->second = k.let(left * right, "factor");
    }
    products.push_back(product->second);
  }
  return products;
}

}  // namespace

ScaleRing::ScaleRing(tile::Builder& k, const Variant& variant)
    : k(k),
      variant_(variant),
      layout_(variant.scales.value()),
      left_(declare_source(variant.left())),
      right_(declare_source(variant.right())),
      chunks_(k.let(k.ptx().dynamic_shared(layout_.bytes(), unit_bytes, "scales", chunk_stages))),
      barriers_(k.ptx(), chunk_stages, "scales") {}

ScaleRing::Source ScaleRing::declare_source(const Operand& operand) const {
  const std::string name = operand.name + "_scales";
  const auto stride = [&](std::string_view dimension) {
    return k.value(s64, stride_of(name, dimension) * scale_bytes);
  };
  return {k.ptx().load_pointer(name),
          operand.has_batch ? stride("B") : Expr(0),
          stride(operand.lines),
          stride("K"),
          k.value(u32, max(symbol(operand.lines) - 1, 0)),
          operand.name == "b" ? scale_block : 1};
}

void ScaleRing::init() const {
  barriers_.init(k.lanes(), 4 * consumer_warpgroups(variant_.config));
}

ScaleRing::Producer::Producer(const ScaleRing& ring)
    : k(ring.k), ring_(ring), at_(ring.barriers_.producer()) {}

// Adjacent lanes take adjacent slices. Past the last slice or line, a lane copies the last one
// again, and no result depends on that.
void ScaleRing::Producer::load_tile(const Corner& corner, const Depth& depth, Reg columns) const {
  const ScaleLayout& layout = ring_.layout_;
  const int half = ring_.variant_.out_tile_columns();
  const auto row_of = [&](const Expr& line) {
    return corner.row + line;
  };
  const auto column_of = [&](const Expr& line) {
    const Expr column = corner.column + line;
    return ring_.variant_.is_gated() ? select(line < half, column, column - half + columns)
                                     : column;
  };
  const Expr own_slice = k.thread(tile::Scope::warp) % chunk_slices;
  k.for_(0, depth.count, chunk_slices, [&](Reg first) {
    const Reg slice = k.let(depth.first + min(first + own_slice, depth.count - 1));
    const auto start_of = [&](const Source& source) {
      return cast(s64, source.base) + cast(s64, corner.batch) * source.batch_stride +
             cast(s64, slice) * source.slice_stride;
    };
    const Reg to = k.let(ring_.chunks_ + at_.stage * layout.chunk_bytes() +
                         own_slice * (layout.pitch() * scale_bytes));
    ring_.barriers_.wait_empty(at_);
    copy(ring_.left_, layout.left, start_of(ring_.left_), to, row_of);
    copy(ring_.right_, layout.right, start_of(ring_.right_), to + layout.left.entries * scale_bytes,
         column_of);
    const Reg full = k.let(ring_.barriers_.full(at_.stage));
    k << ptx::cp.async.mbarrier.arrive.noinc.shared_cta.b64(mem(full));
    ring_.barriers_.advance(at_);
  });
}

void ScaleRing::Producer::copy(const Source& source, const ScaleSide& side, const Expr& from,
                               const Expr& to, const LineOf& line_of) const {
  const Reg start = k.let(from);
  const Reg entry = k.let(k.thread(tile::Scope::warp) / chunk_slices, "entry");
  const auto copy_entry = [&] {
    // The producer's warps have too few registers for an unrolled loop.
    k.ptx().pragma("nounroll");
    const Expr block = min(line_of(entry * side.grain), source.last_line) / source.lines_in_block;
    const Reg scale = k.let(start + cast(s64, block) * source.line_stride);
    const Reg place = k.let(to + entry * scale_bytes);
    k << ptx::cp.async.ca.shared.global(mem(place), mem(scale), scale_bytes);
    k.set(entry, entry + entries_at_once);
  };
  k.do_while(copy_entry, entry < side.entries);
}

void ScaleRing::Producer::finish() const {
  k << ptx::cp.async.wait_all();
}

ScaleRing::Consumer::Consumer(const ScaleRing& ring)
    : k(ring.k),
      ring_(ring),
      at_(ring.barriers_.consumer()),
      entries_(k.regs(u32, 1, "entries")[0]) {
  const ScaleLayout& layout = ring.layout_;
  if (layout.left.grain == 1) {
    const Expr row = k.warp() * warp_rows + k.thread(tile::Scope::warp) / 4;
    left_offset_ = k.let(row * scale_bytes, "left_scales");
  }
  right_offset_ = layout.left.entries * scale_bytes;
  if (layout.right.grain == 1) {
    right_offset_ = k.let(right_offset_ + first_column_of_lane() * scale_bytes, "right_scales");
  }
}

void ScaleRing::Consumer::start_tile() const {
  wait_for_chunk();
}

// The loads come before the branch, so ptxas issues them among the wgmma. The products come after
// it, so no wgmma waits for a load.
std::vector<Reg> ScaleRing::Consumer::read(Reg slice, const Expr& slices) const {
  const ScaleLayout& layout = ring_.layout_;
  // A lane's own columns come in pairs, and the entries that all lanes need come in fours.
  EntryReader left(k, entries_ + left_offset_, 1);
  EntryReader right(k, entries_ + right_offset_, layout.right.grain == 1 ? 2 : entries_at_once);
  std::vector<std::pair<Reg, Reg>> scales;
  for (int value = 0; value < ring_.variant_.config.tile_n / 2; ++value) {
    const Cell cell = offset_of(value);
    const Reg of_row = left(cell.row / layout.left.grain);
    scales.emplace_back(of_row, right(cell.column / layout.right.grain));
  }
  k.set(entries_, entries_ + layout.pitch() * scale_bytes);
  const Reg next = k.let(slice + 1);
  k.if_(next % chunk_slices == 0 || next == slices, [&] {
    release_chunk();
    k.if_(next != slices, [&] { wait_for_chunk(); });
  });
  return products_of(k, scales);
}

void ScaleRing::Consumer::wait_for_chunk() const {
  ring_.barriers_.wait_full(at_);
  k.set(entries_, ring_.chunks_ + at_.stage * ring_.layout_.chunk_bytes());
}

// One lane arrives for the warp, once all lanes have read their entries.
void ScaleRing::Consumer::release_chunk() const {
  k.barrier(tile::Scope::warp);
  const Reg empty = k.let(ring_.barriers_.empty(at_.stage));
  k.ptx().when(k.thread(tile::Scope::warp) == 0)
      << ptx::mbarrier.arrive.shared_cta.b64(ptx::sink, mem(empty));
  ring_.barriers_.advance(at_);
}

}  // namespace warpsmith::kernels::gemms
