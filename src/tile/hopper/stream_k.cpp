// A cluster takes its share of the divided slices backwards, and then its whole tiles. Its first
// segment is therefore the only one that leaves a tile unfinished, and its sums are ready long
// before the next cluster needs them. A block waits only for blocks with lower numbers, which
// started before it, so the grid need not fit on the GPU at once.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "tile/hopper/part_state.hpp"
#include "warpsmith/tile/schedule.hpp"

namespace warpsmith::tile {
namespace {

constexpr int sums_in_access = 4;

View declare_scratch(Builder& k, const std::string& name, Type dtype, std::int64_t size) {
  const TensorSpec spec = {name, Direction::inout, dtype, {size}, {}, 16};
  parts_of(k).scratch.push_back(spec);
  return k.tensor(spec);
}

}  // namespace

StreamKSchedule::StreamKSchedule(Builder& k, const WholeTensor& output, Shape tile,
                                 const Expr& slices, const StreamKOptions& options, Location where)
    : k_(&k),
      tile_(tile),
      tiles_(k, output, tile, {.cluster = options.cluster}, where),
      cluster_blocks_(static_cast<int>(k.signature().cluster.volume())) {
  const PartCall call(k, where);
  PartState& parts = parts_of(k);
  require_part(parts.may_have_scratch && !parts.cleared,
               "a kernel can have one stream-K schedule, and must come from tile::build",
               call.caller());
  const int blocks = options.blocks.value_or(k.ptx().target().limits().multiprocessors);
  require_part(
      blocks >= cluster_blocks_,
      fmt::format("a grid of {} blocks has no room for a cluster of {}", blocks, cluster_blocks_),
      call.caller());
  const int clusters = blocks / cluster_blocks_;
  const Expr& count = tiles_.host_count();
  const Expr whole =
      select(count % clusters == 0, count, (max(count / clusters, 1) - 1) * clusters);
  const Expr divided = (count - whole) * slices;
  k.signature().requirements.push_back(
      {slices > 0 && divided + clusters <= std::numeric_limits<std::int32_t>::max(),
       "stream-K needs a slice in each tile, and counts slices in 31 bits", count == 0});
  slices_ = k.value(u32, slices);
  whole_tiles_ = k.value(u32, whole);
  divided_slices_ = k.value(u32, divided);
  share_ = k.value(u32, max(ceil_div(divided, clusters), 1));
  k.grid(select(count == 0, 0, clusters * cluster_blocks_));

  partial_sums_ =
      declare_scratch(k, "partial_sums", f32, std::int64_t{blocks} * tile.rows * tile.columns);
  flags_ = declare_scratch(k, "partial_sum_flags", u32, std::int64_t{blocks} * k.warps());
  parts.cleared = parts.scratch.back();
}

void StreamKSchedule::for_each_segment(const std::function<void(const Segment&)>& body,
                                       Location where) const {
  Builder& k = *k_;
  const TileRange own = tiles_.own_range();
  const Reg whole = k.let(own.first, "whole_tile", where);
  const Reg begin = k.let(min(whole * share_, divided_slices_), "begin", where);
  const Reg end = k.let(min(begin + share_, divided_slices_), "end", where);
  const auto next_segment = [&]() -> Segment {
    const Builder::OnBehalfOf helper(k, where);
    const Reg is_divided = k.let(end > begin, "is_divided");
    const Reg tile = k.let((end - 1) / slices_);
    const Reg start = k.let(select(is_divided, max(begin, tile * slices_), end));
    const Reg number = k.let(select(is_divided, whole_tiles_ + tile, whole), "tile");
    const Reg first = k.let(select(is_divided, start - tile * slices_, 0), "first_slice");
    const Reg count = k.let(select(is_divided, end - start, slices_), "own_slices");
    k.set(whole, select(is_divided, whole, whole + own.step));
    k.set(end, start);
    return {tiles_.tile(number, where).corner, first, count};
  };
  k.while_(end > begin || whole < whole_tiles_, [&] { body(next_segment()); }, where);
}

void StreamKSchedule::finish(const Segment& segment, const Tile& sums, const Builder::Body& store,
                             Location where) const {
  Builder& k = *k_;
  const int held = sums.regs.size();
  require_part(sums.fragment && sums.dtype == f32 && held % sums_in_access == 0 &&
                   held * k.warps() * warp_lanes == tile_.rows * tile_.columns,
               fmt::format("the f32 accumulators of this role's {} warps must together make up the "
                           "tile of {}",
                           k.warps(), to_string(tile_)),
               where);
  const auto end_tile = [&] {
    const auto add_one = [&](Reg earlier) {
      receive(sums, k.block_id() - (earlier + 1) * cluster_blocks_, where);
    };
    const Reg senders = k.let(ceil_div(segment.first_slice, share_), "senders", where);
    k.for_(0, senders, 1, add_one, where);
    store();
  };
  k.if_(
      segment.first_slice + segment.slices == slices_, end_tile, [&] { send(sums, where); }, where);
}

// Neighbouring threads have neighbouring vectors, so that their accesses coalesce.
Pointer StreamKSchedule::sums_of(const Expr& block) const {
  Builder& k = *k_;
  const Expr thread = k.warp() * warp_lanes + k.thread(Scope::warp);
  Pointer first = partial_sums_.value().base + widen(block) * (tile_.rows * tile_.columns) +
                  thread * sums_in_access;
  first.address = k.let(first.address);
  return first;
}

Pointer StreamKSchedule::flag_of(const Expr& block) const {
  return flags_.value().base + (block * k_->warps() + k_->warp());
}

void StreamKSchedule::send(const Tile& sums, Location where) const {
  Builder& k = *k_;
  const PartCall call(k, where);
  const Pointer first = sums_of(k.block_id());
  for (int value = 0; value < sums.regs.size(); value += sums_in_access) {
    k.store(first + value * k.warps() * warp_lanes, sums.regs.slice(value, sums_in_access));
  }
  k.barrier(Scope::warp);
  const Address<Reg> flag = k.address(flag_of(k.block_id()));
  k.ptx().when(k.thread(Scope::warp) == 0) << ptx::st.release.gpu.global.u32(flag, 1);
}

void StreamKSchedule::receive(const Tile& sums, const Expr& block, Location where) const {
  Builder& k = *k_;
  const PartCall call(k, where);
  const Address<Reg> flag = k.address(flag_of(block));
  const Reg is_sent = k.regs(u32, 1, "is_sent")[0];
  k.ptx().do_while([&] { k << ptx::ld.acquire.gpu.global.u32(is_sent, flag); }, is_sent == 0);
  const Pointer first = sums_of(block);
  for (int value = 0; value < sums.regs.size(); value += sums_in_access) {
    const Regs sent = k.regs(f32, sums_in_access);
    k.load(sent, first + value * k.warps() * warp_lanes);
    for (int i = 0; i < sums_in_access; ++i) {
      k.set(sums.regs[value + i], sums.regs[value + i] + sent[i]);
    }
  }
}

}  // namespace warpsmith::tile
