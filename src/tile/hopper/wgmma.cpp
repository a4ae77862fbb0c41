// wgmma: the asynchronous product, and the lowerer that waits for it.
#include <fmt/core.h>

#include "tile/hopper/part_state.hpp"
#include "tile/hopper/shared_operand.hpp"
#include "tile/standard_lowerers.hpp"

namespace warpsmith::tile {
namespace {

constexpr int wgmma_rows = 64;
constexpr int registers_of_a = 4;

bool is_fp8(Type type) {
  return type == e4m3 || type == e5m2;
}

int transposes(const SharedOperand& operand) {
  return operand.is_transposed() ? 1 : 0;
}

void check_wgmma(Builder& k, const Mma& mma) {
  mma.require(!k.is_amdgcn() && k.ptx().target().name() == "sm_90a", "sm_90a");
  mma.require(mma.scope == Scope::warpgroup, "the scope of a warpgroup");
  const Type type = mma.a.dtype;
  mma.require((type == mma.b.dtype && (type == f16 || type == bf16)) ||
                  (is_fp8(type) && is_fp8(mma.b.dtype)),
              fmt::format("operands that are both f16 or both bf16, or both 8-bit floats, but A "
                          "is {} and B is {}",
                          to_string(type), to_string(mma.b.dtype)));
  for (const Tile* operand : {&mma.a, &mma.b}) {
    mma.require(!is_fp8(type) || !operand->memory || !operand->memory->is_transposed,
                "8-bit operands in which K is contiguous");
  }
  const int step = mma_k_bytes / size_of(type);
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
  const int step_k = mma_k_bytes / size_of(mma.a.dtype);
  const int steps = mma.a.shape.columns / step_k;
  const ptx::Mnemonic wgmma =
      ptx::wgmma.mma_async.sync.aligned[ptx::wgmma_shape(n, step_k)][f32][mma.a.dtype][mma.b.dtype];
  const ptx::Operand first_scale = accumulate_operand(k, accumulates);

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
      k << wgmma(sums, left, right, scale, 1, 1, transposes(*a), transposes(b));
    } else {
      k << wgmma(sums, left, right, scale, 1, 1, transposes(b));
    }
  }
  k << ptx::wgmma.commit_group.sync.aligned();
}

void mma_by_wgmma(Builder& k, const Mma& mma) {
  start_wgmma(k, mma, true);
  wait_for_mma(k, 0, mma.where);
}

void wait_for_mma(Builder& k, int left_running, Location where) {
  const PartCall call(k, where);
  k << ptx::wgmma.wait_group.sync.aligned(left_running);
}

}  // namespace warpsmith::tile
