// The GEMM's host side.
#include "warpsmith/kernels/gemm.hpp"

#include <fmt/core.h>

#include "common.hpp"
#include "gemm_sm90.hpp"

namespace warpsmith::kernels {
namespace {

using namespace gemm_sm90;

constexpr int row_alignment = 16;
constexpr int row_multiple = row_alignment / size_of(bf16);
constexpr const char* row_rule = "TMA moves rows in units of 16 bytes";

Signature signature(std::uint32_t shared_bytes) {
  const Expr m = symbol("M");
  const Expr n = symbol("N");
  const Expr k = symbol("K");
  const Expr lda = symbol("lda");
  const Expr ldb = symbol("ldb");
  const Expr ldc = symbol("ldc");
  const Expr tiles = ceil_div(m, tile_m * cluster_blocks) * ceil_div(n, tile_n);
  const auto in_whole_units = [](const Expr& elements) {
    return Requirement{elements % row_multiple == 0, row_rule};
  };
  return {
      .tensors = {{"a", Direction::input, bf16, {m, k}, {lda, 1}, row_alignment},
                  {"b", Direction::input, bf16, {n, k}, {ldb, 1}, row_alignment},
                  {"c", Direction::output, bf16, {m, n}, {ldc, 1}, row_alignment}},
      .requirements = {in_whole_units(k),
                       in_whole_units(n),
                       in_whole_units(lda),
                       in_whole_units(ldb),
                       in_whole_units(ldc),
                       {k > 0, "TMA cannot address an empty matrix"},
                       {ldc >= n, "the rows of c must not overlap"},
                       {max(max(m, n), max(k, tiles)) <= max_size, "the kernel counts in 31 bits"}},
      .parameters = {pass::Map{"a", {tile_m, slice_k}, swizzle},
                     pass::Map{"b", {b_share_rows, slice_k}, swizzle},
                     pass::Map{"c", {part_rows, part_columns}, swizzle}, pass::Value{u32, m},
                     pass::Value{u32, n}, pass::Value{u32, k}},
      .grid = {min(tiles, resident_clusters()) * cluster_blocks, 1, 1},
      .block = {block_threads},
      .cluster = {cluster_blocks},
      .shared_bytes = shared_bytes,
      .dependent = true};
}

Program build_program() {
  ptx::ModuleBuilder module = new_module("sm_90a");
  const ptx::BuiltKernel kernel = module.kernel("gemm", build);
  return {ptx::emit(module.ir()), "gemm", signature(kernel.dynamic_shared_bytes)};
}

void require_whole_units(std::string_view name, std::int64_t size) {
  if (size % row_multiple != 0) {
    refuse("gemm", fmt::format("{} must be a multiple of {}, but is {}: {}", name, row_multiple,
                               size, row_rule));
  }
}

}  // namespace

Plan plan_gemm(const DeviceInfo& device, const GemmProblem& problem) {
  if (device.target != "sm_90a") {
    refuse("gemm",
           fmt::format("it uses wgmma, which needs sm_90a, but the target is {}", device.target));
  }
  if (problem.dtype != bf16) {
    refuse("gemm", fmt::format("the type must be bf16, but is {}", to_string(problem.dtype)));
  }
  require_size("gemm", "M", problem.m);
  require_size("gemm", "N", problem.n);
  require_size("gemm", "K", problem.k);
  require_whole_units("N", problem.n);
  require_whole_units("K", problem.k);
  if (problem.k == 0) {
    refuse("gemm", "K must not be 0: TMA cannot address an empty matrix");
  }
  return {"gemm.bf16.128x256x64", build_program};
}

void gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c) {
  require_matrix("gemm", "a", a);
  require_matrix("gemm", "b", b);
  const Device& device = stream.device();
  const Plan plan = plan_gemm(device.info(), {a.shape[0], b.shape[0], a.shape[1], a.dtype});
  device.load(plan).launch(stream, {a, b, c});
}

}  // namespace warpsmith::kernels
