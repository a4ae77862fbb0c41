// wgmma: the asynchronous product, and the lowerer that waits for it.
#include <fmt/core.h>

#include "support/expr/expr_node.hpp"
#include "tile/hopper/part_state.hpp"
#include "tile/standard_lowerers.hpp"

namespace warpsmith::tile {
namespace {

constexpr int wgmma_rows = 64;
constexpr int wgmma_k_bytes = 32;
constexpr int registers_of_a = 4;

bool is_fp8(Type type) {
  return type == e4m3 || type == e5m2;
}

// A descriptor holds the unswizzled address, because the hardware applies the swizzle.
class SharedOperand {
 public:
  SharedOperand(const Request& request, const Tile& tile)
      : memory_(checked(request, tile)), plain_(unswizzled(memory_)), size_(size_of(tile.dtype)) {}

  ptx::MatrixDescriptor in_first_stage(Builder& k) const {
    if (memory_.descriptor) {
      return *memory_.descriptor;
    }
    const SharedLayout& panels = memory_.panels.value();
    const Pointer first = (memory_.stage ? memory_.stage->first : memory_.base) +
                          plain_.offset({memory_.origin[0], 0});
    return {k.ptx(), first.address + cast(u32, first.offset),
            memory_.is_transposed ? panels.mn_major() : panels.k_major()};
  }

  ptx::MatrixDescriptor in_own_stage(Builder& k) const {
    const ptx::MatrixDescriptor first = in_first_stage(k);
    return memory_.stage
               ? first.nth(in_register(k, cast(u32, memory_.stage->index)), memory_.stage_bytes)
               : first;
  }

  int bytes_to(int line, int depth) const {
    return size_ * plain_.at({line, static_cast<int>(known(memory_.origin[1]).value()) + depth});
  }

  int transposes() const { return memory_.is_transposed ? 1 : 0; }

 private:
  static const Tile::Memory& checked(const Request& mma, const Tile& tile) {
    mma.require(tile.memory && tile.memory->panels, "operands in a SharedLayout");
    mma.require(known(tile.memory->origin[1]).has_value(),
                "operands whose offset along K is a constant");
    mma.require(!tile.memory->is_transposed || !is_fp8(tile.dtype),
                "8-bit operands in which K is contiguous");
    const int width = tile.memory->panels->box().columns;
    const int lines = tile.shape.rows;
    mma.require(!tile.memory->is_transposed || lines % width == 0 || width % lines == 0,
                "a transposed operand that covers whole panels (TMA boxes) of its SharedLayout, or "
                "fits within one panel");
    return *tile.memory;
  }

  static Layout unswizzled(const Tile::Memory& memory) {
    const Layout layout = memory.panels->layout();
    const int lines = memory.is_transposed ? 1 : 0;
    return Layout::of({layout.modes(lines), layout.modes(1 - lines)});
  }

  Tile::Memory memory_;
  Layout plain_;
  int size_;
};

void check_wgmma(Builder& k, const Mma& mma) {
  mma.require(!k.is_amdgcn() && k.ptx().target().name() == "sm_90a", "sm_90a");
  mma.require(mma.scope == Scope::warpgroup, "the scope of a warpgroup");
  const Type type = mma.a.dtype;
  mma.require((type == mma.b.dtype && (type == f16 || type == bf16)) ||
                  (is_fp8(type) && is_fp8(mma.b.dtype)),
              fmt::format("operands that are both f16 or both bf16, or both 8-bit floats, but A "
                          "is {} and B is {}",
                          to_string(type), to_string(mma.b.dtype)));
  const int step = wgmma_k_bytes / size_of(type);
  mma.require(mma.a.shape.columns % step == 0, fmt::format("a K that is a multiple of {}", step));
  mma.require(mma.sums.dtype == f32 && mma.sums.fragment &&
                  mma.sums.fragment == sums_for(k, Scope::warpgroup, mma.sums.shape),
              "an f32 accumulator with the fragment that accumulator() returns for this scope");
  mma.require(mma.a.memory || mma.a.fragment == wgmma_a(type, mma.a.shape),
              "an A in a SharedLayout, or in registers with the fragment of wgmma_a()");
}

}  // namespace

void start_wgmma(Builder& k, const Mma& mma, const Expr& accumulates) {
  check_wgmma(k, mma);
  const PartCall call(k, mma.where);
  const int n = mma.sums.shape.columns;
  const int bands = mma.sums.shape.rows / wgmma_rows;
  const int step_k = wgmma_k_bytes / size_of(mma.a.dtype);
  const int steps = mma.a.shape.columns / step_k;
  const ptx::Mnemonic wgmma =
      ptx::wgmma.mma_async.sync.aligned[ptx::wgmma_shape(n, step_k)][f32][mma.a.dtype][mma.b.dtype];
  const std::optional<std::int64_t> always = known(coerce(accumulates, pred));
  const ptx::Operand first_scale =
      always ? ptx::Operand(*always) : ptx::Operand(in_register(k, coerce(accumulates, pred)));

  const std::optional a = mma.a.memory ? std::optional(SharedOperand(mma, mma.a)) : std::nullopt;
  const SharedOperand b(mma, mma.b);
  const std::optional of_a = a ? std::optional(a->in_own_stage(k)) : std::nullopt;
  const ptx::MatrixDescriptor of_b = b.in_own_stage(k);

  k << ptx::wgmma.fence.sync.aligned();
  for (int i = 0; i < steps * bands; ++i) {
    const int step = i / bands;
    const int band = i % bands;
    const Regs sums = mma.sums.regs.slice(band * n / 2, n / 2);
    const ptx::Operand left =
        a ? ptx::Operand(of_a.value().advanced(a->bytes_to(band * wgmma_rows, step * step_k)))
          : ptx::Operand(mma.a.regs.slice((band * steps + step) * registers_of_a, registers_of_a));
    const Reg right = of_b.advanced(b.bytes_to(0, step * step_k));
    const ptx::Operand scale = step == 0 ? first_scale : ptx::Operand(1);
    if (is_fp8(mma.a.dtype)) {
      k << wgmma(sums, left, right, scale, 1, 1);
    } else if (a) {
      k << wgmma(sums, left, right, scale, 1, 1, a->transposes(), b.transposes());
    } else {
      k << wgmma(sums, left, right, scale, 1, 1, b.transposes());
    }
  }
  k << ptx::wgmma.commit_group.sync.aligned();
}

void mma_by_wgmma(Builder& k, const Mma& mma) {
  start_wgmma(k, mma, true);
  wait_for_mma(k, 0, mma.where);
}

Tile mma_operand(Builder& k, Tile tile, Location where) {
  const PartCall call(k, where);
  const SharedOperand operand({"mma_operand", "wgmma", Scope::warpgroup, call.caller()}, tile);
  tile.memory.value().descriptor = operand.in_first_stage(k);
  return tile;
}

void wait_for_mma(Builder& k, int left_running, Location where) {
  const PartCall call(k, where);
  k << ptx::wgmma.wait_group.sync.aligned(left_running);
}

}  // namespace warpsmith::tile
