// Blocks that share a K-major operand each load some of its lines. An MN-major one has too few
// panels for that, so each loads a part of every panel's depth.
#include "gemm/hopper/tma_operand.hpp"

#include "warpsmith/tile/shared_layout.hpp"

namespace warpsmith::kernels::gemms {

using ptx::Mod;

TmaOperand::TmaOperand(ptx::Builder& k, const Variant& variant, bool is_right)
    : k(k),
      operand_(is_right ? variant.right() : variant.left()),
      blocks_down_(variant.config.multicast),
      is_right_(is_right),
      sharers_(is_right ? variant.config.multicast : variant.config.multicast_a),
      halves_(is_right && variant.is_gated() ? 2 : 1),
      layer_k_(variant.layer_k()) {
  const std::vector box =
      box_of(operand_.has_batch, box_lines(), is_transposed() ? layer_k_ / sharers_ : layer_k_);
  map_ = ptx::tensor_map_param(k, operand_.name + "_map",
                               {operand_.name, box, swizzle, is_transposed()});
}

int TmaOperand::box_lines() const {
  return is_transposed() ? panel_lines : operand_.tile_lines / std::max(sharers_, halves_);
}

ptx::MatrixLayout TmaOperand::layout() const {
  const tile::SharedLayout panel(b8, {panel_lines, row_bytes}, swizzle);
  return is_transposed() ? panel.mn_major() : panel.k_major();
}

// The right half of a gated tile comes from a whole output's width further on.
std::vector<TmaOperand::Box> TmaOperand::boxes(const Tile& tile,
                                               const TileSchedule& schedule) const {
  const Reg first = is_right_ ? tile.column : tile.row;
  const std::optional<Reg> batch = operand_.has_batch ? tile.batch : std::nullopt;
  const Expr rank = is_right_ ? schedule.place_down() : schedule.place_across();
  if (sharers_ > 1 && !is_transposed()) {
    const Reg line =
        k.let(first + rank * (halves_ > 1 ? Expr(schedule.columns()) : Expr(box_lines())));
    return {{line, std::nullopt, batch, k.let(rank * (box_lines() * row_bytes)), 0}};
  }
  Box box = {first, std::nullopt, batch, std::nullopt, 0};
  if (sharers_ > 1) {
    box.extra_depth = k.let(rank * (layer_k_ / sharers_));
    box.share = k.let(*box.extra_depth * row_bytes);
  }
  const int half_lines = operand_.tile_lines / halves_;
  std::vector<Box> list;
  for (int line = 0; line < operand_.tile_lines; line += box_lines()) {
    const Expr start = line < half_lines ? Expr(first) : first + schedule.columns();
    box.line = line == 0 ? first : k.let(start + line % half_lines);
    box.offset = line * row_bytes;
    list.push_back(box);
  }
  return list;
}

// Cluster ranks are numbered in column-major order. Two blocks in a column share the right operand,
// and two blocks in a row share the left operand.
TmaOperand::Loads TmaOperand::loads(const Tile& tile, const TileSchedule& schedule) const {
  Loads loads = {boxes(tile, schedule), std::nullopt};
  if (sharers_ > 1) {
    const Reg own = schedule.rank();
    const Expr partner = own ^ (is_right_ ? 1 : blocks_down_);
    loads.receivers = k.let(cast(u16, (1 << own) | (1 << partner)), "receivers");
  }
  return loads;
}

// Past the edge of a matrix TMA loads zeros, so a ragged tile needs no code of its own.
void TmaOperand::load(const Loads& loads, Reg depth, Address<Reg> layer, Reg barrier) const {
  for (const Box& box : loads.boxes) {
    const Reg own_depth = box.extra_depth ? k.let(depth + *box.extra_depth) : depth;
    const Reg inner = is_transposed() ? box.line : own_depth;
    const Reg outer = is_transposed() ? own_depth : box.line;
    const Address<Reg> to =
        mem(box.share ? k.let(layer.base + *box.share) : layer.base, layer.offset + box.offset);
    const auto copy =
        ptx::cp.async.bulk.tensor[box.batch ? Mod::_3d : Mod::_2d][Mod::shared_cluster][Mod::global]
                                 [Mod::mbarrier_complete_tx_bytes];
    const auto emit = [&](ptx::Operand from) {
      if (loads.receivers) {
        k << copy[Mod::multicast_cluster](to, from, mem(barrier), *loads.receivers);
      } else {
        k << copy(to, from, mem(barrier));
      }
    };
    if (box.batch) {
      emit(ptx::tensor(map_, {inner, outer, *box.batch}));
    } else {
      emit(ptx::tensor(map_, {inner, outer}));
    }
  }
}

}  // namespace warpsmith::kernels::gemms
