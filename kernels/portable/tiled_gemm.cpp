#include "warpsmith/kernels/tiled_gemm.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "common/common.hpp"
#include "common/folded_grid.hpp"
#include "warpsmith/tile/operations.hpp"

namespace warpsmith::kernels {
namespace {

using tile::Scope;
using tile::Tile;

constexpr tile::Shape out_tile = {64, 64};
constexpr tile::Shape slice = {64, 32};

struct Matrices {
  tile::View a;
  tile::View b;
  tile::View c;
};

void multiply_tile(tile::Builder& k, Type dtype, const Matrices& matrices, Reg down, Reg across) {
  const tile::View& a = matrices.a;
  const tile::View& b = matrices.b;

  // Padding each row by 16 bytes spreads a fragment's rows over the banks.
  const tile::Layout padded({slice.rows, slice.columns}, {slice.columns + 8, 1});
  const Tile a_slice = k.shared(dtype, padded);
  const Tile b_slice = k.shared(dtype, padded);
  const Tile sums = tile::accumulator(k, Scope::block, out_tile);
  k.for_(0, ceil_div(a.sizes[1], slice.columns), 1, [&](Reg step) {
    tile::copy(k, Scope::block, a_slice, a.tile(slice, down, step));
    tile::copy(k, Scope::block, b_slice, b.tile(slice, across, step));
    k.barrier();
    tile::mma(k, Scope::block, sums, a_slice, b_slice);
    k.barrier();
  });
  tile::map(k, Scope::block, matrices.c.tile(out_tile, down, across), {sums},
            [&](const std::vector<Expr>& sum) { return cast(dtype, sum[0]); });
}

void build_tiled_gemm(tile::Builder& k, Type dtype, int alignment) {
  const Expr m = symbol("M");
  const Expr n = symbol("N");
  const Matrices matrices = {k.input("a", dtype, {m, symbol("K")}, alignment),
                             k.input("b", dtype, {n, symbol("K")}, alignment),
                             k.output("c", dtype, {m, n})};
  const Expr tiles_in_row = ceil_div(n, out_tile.columns);
  const Expr tiles = ceil_div(m, out_tile.rows) * tiles_in_row;
  const std::array grid = folded_grid(tiles);
  k.grid(grid[0], grid[1]);

  const Reg index = k.let(k.block_id(1) * k.value(u32, grid[0]) + k.block_id(0), "index");
  const Expr row_tiles = k.value(u32, tiles_in_row);
  const Reg down = k.let(index / row_tiles, "down");
  const Reg across = k.let(index - down * row_tiles, "across");
  k.if_(index < k.value(u32, tiles), [&] { multiply_tile(k, dtype, matrices, down, across); });
}

Plan plan_for_operands(const DeviceInfo& device, const Tensor& a, const Tensor& b) {
  require_matrix("tiled_gemm", "a", a);
  const auto alignment =
      static_cast<int>(std::gcd(a.shape[1] * size_of(a.dtype), alignment_of(std::array{a, b})));
  return plan_tiled_gemm(device, a.dtype, alignment);
}

}  // namespace

Plan plan_tiled_gemm(const DeviceInfo& device, Type dtype, int alignment) {
  if (dtype != bf16 && dtype != f16) {
    refuse("tiled_gemm", fmt::format("the type must be bf16 or f16, but is {}", to_string(dtype)));
  }
  if (Target(device.target, {}).name() == "gfx908") {
    refuse("tiled_gemm",
           "it needs the matrix instructions of gfx90a or later, but the target is gfx908");
  }
  require_alignment("tiled_gemm", alignment);
  const int bytes = std::clamp(alignment, size_of(dtype), 16);
  return portable_plan(device, "tiled_gemm",
                       fmt::format("tiled_gemm.{}.{}B", to_string(dtype), bytes), portable_threads,
                       [=](tile::Builder& k) { build_tiled_gemm(k, dtype, bytes); });
}

void tiled_gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c) {
  const Device& device = stream.device();
  device.load(plan_for_operands(device.info(), a, b)).launch(stream, {a, b, c});
}

KernelDescription describe_tiled_gemm() {
  const Expr m = symbol("M");
  const Expr n = symbol("N");
  const Expr k = symbol("K");
  return {.name = "tiled_gemm",
          .summary = "a @ b.mT for packed matrices, in a few tile operations. `gemm` is faster.",
          .tensors = {{"a", Direction::input, {m, k}},
                      {"b", Direction::input, {n, k}},
                      {"c", Direction::output, {m, n}}},
          .plan =
              [](const DeviceInfo& device, const KernelCall& call) {
                return plan_for_operands(device, call.tensors[0], call.tensors[1]);
              },
          .presets = {{.summary = "portable: C = A * B^T in a few tile operations",
                       .sizes = {"M", "N", "K"},
                       .large = {bf16, {4096, 4096, 4096}}}}};
}

}  // namespace warpsmith::kernels
