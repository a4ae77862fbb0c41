// The asynchronous product into tensor memory.
#include <fmt/core.h>

#include "tile/blackwell/tcgen05.hpp"
#include "tile/hopper/shared_operand.hpp"
#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::tile {
namespace {

void check_product_shapes(const Request& mma, int blocks, Shape sums, Shape a, Shape b) {
  mma.require(sums == Shape{a.rows, b.rows * blocks} && a.columns == b.columns,
              fmt::format("sums of MxN, an A of MxK and {}, but the sums are {}, A is {} and B is "
                          "{}",
                          blocks == 2 ? "in each block of the pair a B of (N/2)xK" : "a B of NxK",
                          to_string(sums), to_string(a), to_string(b)));
}

}  // namespace

void mma_async(Builder& k, const TmemTile& sums, const Tile& a, const Tile& b,
               const Expr& accumulates, Location where) {
  const PartCall call(k, where);
  const Request mma = {"mma_async", "tcgen05", Scope::thread, call.caller()};
  require_issuing_thread(k, "mma_async into tensor memory", mma.where);
  const int blocks = parts_of(k).tensor_memory.blocks;
  const SharedOperand left(mma, a);
  const SharedOperand right(mma, b);
  check_product_shapes(mma, blocks, sums.shape, a.shape, b.shape);
  const ptx::MmaDescription description = {.m = sums.shape.rows * blocks,
                                           .n = sums.shape.columns,
                                           .sums = sums.dtype,
                                           .a = a.dtype,
                                           .b = b.dtype,
                                           .is_a_transposed = left.is_transposed(),
                                           .is_b_transposed = right.is_transposed(),
                                           .blocks = blocks};
  const ptx::Mnemonic multiply =
      ptx::tcgen05.mma[ptx::cta_group(blocks)][ptx::mma_kind(description, mma.where)];
  const int step_k = mma_k_bytes / size_of(a.dtype);
  mma.require(a.shape.columns % step_k == 0, fmt::format("a K that is a multiple of {}", step_k));

  const Reg descriptor = k.let(ptx::instruction_descriptor(description, mma.where));
  const Address<Reg> into = mem(k.let(cast(b32, sums.address)));  // It may not be a u32.
  const ptx::Operand first_accumulates = accumulate_operand(k, accumulates);
  const ptx::MatrixDescriptor of_a = left.in_own_stage(k);
  const ptx::MatrixDescriptor of_b = right.in_own_stage(k);
  for (int depth = 0; depth < a.shape.columns; depth += step_k) {
    const Reg step_of_a = of_a.advanced(left.bytes_to(0, depth));
    const Reg step_of_b = of_b.advanced(right.bytes_to(0, depth));
    k << multiply(into, step_of_a, step_of_b, descriptor,
                  depth == 0 ? first_accumulates : ptx::Operand(1));
  }
}

}  // namespace warpsmith::tile
