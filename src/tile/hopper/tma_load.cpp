// A box is some rows of one panel. Blocks that share a tile each load their own rows of every
// panel.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "support/expr/expr_node.hpp"
#include "tile/blackwell/tcgen05.hpp"
#include "tile/hopper/part_state.hpp"

namespace warpsmith::tile {
namespace {

bool has_contiguous_columns(const TensorSpec& tensor) {
  const std::vector<Expr>& strides = tensor.strides;
  return strides.size() >= 2 && known(strides.back()) != 1 && known(strides.end()[-2]) == 1;
}

SharedLayout layout_in_memory(const SharedLayout& layout, PairOperand pair, bool is_transposed,
                              Location where) {
  Shape shape = layout.shape();
  if (pair == PairOperand::b) {
    require_part(shape.rows % 16 == 0,
                 fmt::format("a pair's B needs a multiple of 16 rows, not {}", shape.rows), where);
    shape.rows /= 2;
  }
  return {layout.dtype(), is_transposed ? Shape{shape.columns, shape.rows} : shape,
          layout.swizzle(), where};
}

void join_blocks(Builder& k, const TmaLoadOptions& options, Location where) {
  const auto is_power_of_two = [](int count) {
    return count > 0 && std::has_single_bit(static_cast<unsigned>(count));
  };
  const std::int64_t blocks = std::int64_t{options.multicast} * options.multicast_stride;
  const std::uint32_t most = k.ptx().target().limits().cluster_blocks;
  require_part(is_power_of_two(options.multicast) && is_power_of_two(options.multicast_stride) &&
                   std::cmp_less_equal(blocks, most),
               fmt::format("a multicast and its stride must be powers of two whose product is at "
                           "most {}, not {} and {}",
                           most, options.multicast, options.multicast_stride),
               where);
  if (options.pair != PairOperand::none) {
    require_tcgen05(k, "a pair's load", where);
    require_part(options.multicast == 1 || options.multicast_stride > 1,
                 "the blocks of a pair hold different rows, so a multicast needs a stride of 2 or "
                 "more",
                 where);
    make_room_in_cluster(k, 2, "a pair", where);
  }
  if (options.multicast > 1) {
    make_room_in_cluster(k, static_cast<int>(blocks), "a multicast", where);
  }
}

// This finds the usual mistake of multicasting the operand that the blocks do not share.
void require_shared_coordinates(Builder& k, const Coordinates& at, const TmaLoadOptions& options,
                                Location where) {
  for (const PartState::Varying& varying : parts_of(k).varying) {
    const auto is_varying = [&](const Expr& coordinate) {
      const auto* reg = coordinate.node().as<Reg>();
      return reg != nullptr && reg->id.index == varying.coordinate.id.index;
    };
    const bool is_in_group = varying.rank_stride >= options.multicast_stride &&
                             varying.rank_stride < options.multicast * options.multicast_stride;
    require_part(!is_in_group || std::ranges::none_of(at, is_varying),
                 "this load is multicast, but the schedule gives its blocks different coordinates; "
                 "multicast the other operand, or change the schedule's cluster",
                 where);
    const bool is_in_pair = options.pair == PairOperand::b && varying.rank_stride == 1;
    require_part(
        !is_in_pair || std::ranges::none_of(at, is_varying),
        "the blocks of a pair share their tile of B, but the schedule gives them different "
        "coordinates for it; their tiles must lie one below the other",
        where);
  }
}

}  // namespace

TmaLoad::TmaLoad(Builder& k, const WholeTensor& tensor, const SharedLayout& layout,
                 const TmaLoadOptions& options, Location where)
    : k_(&k),
      tensor_(tensor.name),
      rank_(static_cast<int>(spec_of(k, tensor, where).shape.size())),
      is_transposed_(has_contiguous_columns(spec_of(k, tensor, where))),
      layout_(layout_in_memory(layout, options.pair, is_transposed_, where)),
      options_(options) {
  require_sm_90(k, "TMA", where);
  const Type dtype = spec_of(k, tensor, where).dtype;
  require_part(rank_ >= 2 && rank_ <= TensorMapSpec::max_rank,
               fmt::format("a TmaLoad needs a tensor of rank 2 to 5, not {}", rank_), where);
  require_part(dtype == layout.dtype(),
               fmt::format("the tensor '{}' is {}, but the layout is of {}", tensor_,
                           to_string(dtype), to_string(layout.dtype())),
               where);
  join_blocks(k, options, where);
  const int rows = layout_.shape().rows;
  const int panels = layout_.shape().columns / layout_.box().columns;
  require_part(box_rows() > 0 && box_rows() % 8 == 0 && rows % box_rows() == 0 &&
                   (!holds_both_halves() || !is_transposed_ || panels % 2 == 0),
               fmt::format("a tile of {} cannot be divided among its blocks and halves in whole "
                           "panels and multiples of 8 rows",
                           to_string(layout.shape())),
               where);
  pass::Map map = layout_.map(tensor_, rank_);
  map.box.end()[-2] = box_rows();
  map.is_transposed = is_transposed_;
  if (is_transposed_) {
    std::swap(map.box.end()[-2], map.box.back());
  }
  map_ = declare_map(k, map, where);
}

bool TmaLoad::holds_both_halves() const {
  return options_.is_in_halves && options_.pair != PairOperand::b;
}

int TmaLoad::box_rows() const {
  const int halves = holds_both_halves() && !is_transposed_ ? 2 : 1;
  return layout_.shape().rows / std::max(options_.multicast, halves);
}

Expr TmaLoad::place_in_group() const {
  return options_.multicast == 1
             ? Expr(0)
             : ptx::cluster_ctarank / options_.multicast_stride % options_.multicast;
}

Tile TmaLoad::allocate(int stages, Location where) const {
  const Tile tiles = k_->shared(layout_, stages, tensor_ + "_tiles", where);
  return is_transposed_ ? tiles.transposed() : tiles;
}

// The coordinates of the rows that this block holds.
Coordinates TmaLoad::own_coordinates(const Coordinates& at, Location where) const {
  const int wanted = rank_ + (options_.is_in_halves ? 1 : 0);
  require_part(
      std::ssize(at) == wanted,
      fmt::format("a load of '{}' takes {} coordinates, not {}", tensor_, wanted, at.size()),
      where);
  require_shared_coordinates(*k_, at, options_, where);
  if (options_.pair != PairOperand::b) {
    return at;
  }
  Coordinates own(at.begin(), at.begin() + rank_);
  Expr& top = own.end()[-2];
  const int half = is_transposed_ ? layout_.shape().columns : layout_.shape().rows;
  const Expr lower = options_.is_in_halves ? at.back() : top + half;
  top = k_->let(select(ptx::cluster_ctarank % 2 == 0, top, lower));
  return own;
}

void TmaLoad::for_each_box(const Coordinates& tile, const BoxAction& action, Location where) const {
  Builder& k = *k_;
  const Coordinates at = own_coordinates(tile, where);
  const auto [rows, columns] = layout_.shape();
  const int half = (is_transposed_ ? columns : rows) / 2;
  const int own_rows = rows / options_.multicast;
  const Expr first = options_.multicast == 1 ? Expr(0) : k.let(place_in_group() * own_rows);
  for (int column = 0; column < columns; column += layout_.box().columns) {
    for (int row = 0; row < own_rows; row += box_rows()) {
      const Expr down = is_transposed_ ? Expr(column) : first + row;
      const Expr across = is_transposed_ ? first + row : Expr(column);
      Coordinates corner(at.begin(), at.begin() + rank_);
      Expr& top = corner.end()[-2];
      top = holds_both_halves() ? select(down < half, top + down, at.back() + down - half)
                                : top + down;
      corner.back() = corner.back() + across;
      if (is_transposed_) {
        std::swap(top, corner.back());
      }
      action(first * layout_.box().columns + (row * layout_.box().columns + column * rows), corner);
    }
  }
}

void TmaLoad::start(const Tile& to, const Coordinates& at, const Expr& mbarrier,
                    Location where) const {
  using ptx::Mod;
  Builder& k = *k_;
  const PartCall call(k, where);
  const bool is_stage =
      to.memory && to.memory->panels == layout_ && to.memory->is_transposed == is_transposed_ &&
      std::cmp_equal(to.shape.rows * to.shape.columns * size_of(to.dtype), bytes());
  require_part(is_stage, "the destination must be a whole stage from this load's allocate()",
               call.caller());
  const Reg map = map_address(k, map_);
  const bool is_paired = options_.pair != PairOperand::none;
  const Reg barrier = is_paired ? in_even_block(k, mbarrier) : in_register(k, mbarrier);
  std::optional<Reg> receivers;
  if (options_.multicast > 1) {
    unsigned group = 0;
    for (int block = 0; block < options_.multicast; ++block) {
      group |= 1U << static_cast<unsigned>(block * options_.multicast_stride);
    }
    const Expr first = ptx::cluster_ctarank - place_in_group() * options_.multicast_stride;
    receivers = k.let(cast(u16, group << first), "receivers");
  }
  const ptx::Mnemonic copy =
      ptx::cp.async.bulk.tensor[dimensions_of(rank_)][Mod::shared_cluster][Mod::global]
                               [Mod::mbarrier_complete_tx_bytes];
  const auto load_box = [&](const Expr& offset, const Coordinates& corner) {
    const Address<Reg> box = k.address(to.memory->base + offset);
    const ptx::Compound from = box_operand(k, map, corner);
    const Mod group = is_paired ? Mod::cta_group_2 : Mod::none;
    if (receivers) {
      k << copy[Mod::multicast_cluster][group](box, from, mem(barrier), *receivers);
    } else {
      k << copy[group](box, from, mem(barrier));
    }
  };
  for_each_box(at, load_box, call.caller());
}

void TmaLoad::prefetch(const Coordinates& at, Location where) const {
  using ptx::Mod;
  Builder& k = *k_;
  const PartCall call(k, where);
  const Reg map = map_address(k, map_);
  const auto prefetch_box = [&](const Expr& /*offset*/, const Coordinates& corner) {
    k << ptx::cp.async.bulk.prefetch.tensor[dimensions_of(rank_)][Mod::L2][Mod::global](
        box_operand(k, map, corner));
  };
  for_each_box(at, prefetch_box, call.caller());
}

}  // namespace warpsmith::tile
