#include "tile/hopper/shared_operand.hpp"

#include "support/expr/expr_node.hpp"
#include "tile/hopper/part_state.hpp"
#include "warpsmith/ptx/blackwell.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::tile {
namespace {

const Tile::Memory& describable_memory(const Request& mma, const Tile& tile) {
  mma.require(tile.memory && tile.memory->panels, "operands in a SharedLayout");
  mma.require(known(tile.memory->origin[1]).has_value(),
              "operands whose offset along K is a constant");
  const int width = tile.memory->panels->box().columns;
  const int lines = tile.shape.rows;
  mma.require(!tile.memory->is_transposed || lines % width == 0 || width % lines == 0,
              "a transposed operand that covers whole panels (TMA boxes) of its SharedLayout, or "
              "fits within one panel");
  return *tile.memory;
}

Layout unswizzled(const Tile::Memory& memory) {
  const Layout layout = memory.panels->layout();
  const int lines = memory.is_transposed ? 1 : 0;
  return Layout::of({layout.modes(lines), layout.modes(1 - lines)});
}

}  // namespace

SharedOperand::SharedOperand(const Request& request, const Tile& tile)
    : memory_(describable_memory(request, tile)),
      plain_(unswizzled(memory_)),
      size_(size_of(tile.dtype)) {}

ptx::MatrixDescriptor SharedOperand::in_first_stage(Builder& k) const {
  if (memory_.descriptor) {
    return *memory_.descriptor;
  }
  const SharedLayout& panels = memory_.panels.value();
  const Pointer first =
      (memory_.stage ? memory_.stage->first : memory_.base) + plain_.offset({memory_.origin[0], 0});
  return {k.ptx(), first.address + cast(u32, first.offset),
          memory_.is_transposed ? panels.mn_major() : panels.k_major()};
}

ptx::MatrixDescriptor SharedOperand::in_own_stage(Builder& k) const {
  const ptx::MatrixDescriptor first = in_first_stage(k);
  return memory_.stage
             ? first.nth(in_register(k, cast(u32, memory_.stage->index)), memory_.stage_bytes)
             : first;
}

int SharedOperand::bytes_to(int line, int depth) const {
  return size_ * plain_.at({line, static_cast<int>(known(memory_.origin[1]).value()) + depth});
}

ptx::Operand accumulate_operand(Builder& k, const Expr& accumulates) {
  const std::optional<std::int64_t> always = known(coerce(accumulates, pred));
  return always ? ptx::Operand(*always) : ptx::Operand(in_register(k, coerce(accumulates, pred)));
}

Tile mma_operand(Builder& k, Tile tile, Location where) {
  const PartCall call(k, where);
  const char* family = ptx::has_tcgen05(k.ptx().target()) ? "tcgen05" : "wgmma";
  const SharedOperand operand({"mma_operand", family, Scope::warpgroup, call.caller()}, tile);
  tile.memory.value().descriptor = operand.in_first_stage(k);
  return tile;
}

}  // namespace warpsmith::tile
