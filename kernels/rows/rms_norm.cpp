#include "warpsmith/kernels/rms_norm.hpp"

#include "rows/plan.hpp"
#include "rows/rms_passes.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

SecondPass store_to(const Team& team, const Row& y) {
  return [&team, y](const Chunk& chunk, const Normalized& normalized) {
    for (const Access& access : chunk) {
      team.store(y, access, normalized(access));
    }
  };
}

void build_plain(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row x = team.row_of(team.input("x"));
  const Vector weight = team.weight();
  const Row y = team.align_to(team.row_of(team.output("y")));
  const Reg epsilon = k.load_param(f32, "epsilon");
  const auto load = [&](const Chunk& chunk) {
    return team.load(x, chunk, Use::again);
  };
  normalize(k, team, {x, weight, epsilon}, load, store_to(team, y));
}

void build_with_residual(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row x = team.row_of(team.input("x"));
  const Row residual = team.row_of(team.input("residual"));
  const Vector weight = team.weight();
  const Row sum = team.row_of(team.output("sum"));
  const Row y = team.align_to(team.row_of(team.output("y")), Stores::other_rows);
  const Reg epsilon = k.load_param(f32, "epsilon");
  const auto add = [&](const Chunk& chunk) {
    const Fragment xs = team.load(x, chunk, Use::last);
    const Fragment residuals = team.load(residual, chunk, Use::last);
    Fragment sums;
    for (const Access& access : chunk) {
      const Regs values = widen(k, xs[access.index]);
      const Regs addends = widen(k, residuals[access.index]);
      for (int i = 0; i < values.size(); ++i) {
        k.set(values[i], values[i] + addends[i]);
      }
      sums.push_back(team.store(sum, access, values, Use::again));
    }
    return sums;
  };
  normalize(k, team, {sum, weight, epsilon}, add, store_to(team, y));
}

const RowKernel& plain_kernel() {
  static const RowKernel kernel = {
      .name = "rms_norm",
      .tensors = {input_rows("x"), one_row("weight"), output_rows("y")},
      .scalars = {{"epsilon", f32, rms_norm_epsilon}},
      .share = {.usual = 32, .most = 64},
      .build = build_plain,
      .build_gfx = build_gfx_rms_norm};
  return kernel;
}

const RowKernel& residual_kernel() {
  static const RowKernel kernel = {
      .name = "rms_norm_residual",
      .tensors = {input_rows("x"), input_rows("residual"), one_row("weight"), output_rows("sum"),
                  output_rows("y")},
      .scalars = {{"epsilon", f32, rms_norm_epsilon}},
      .share = {.usual = 32, .most = 64, .most_peeled_accesses = 12},
      .build = build_with_residual};
  return kernel;
}

}  // namespace

Plan plan_rms_norm(const DeviceInfo& device, const RowProblem& problem) {
  return plan(plain_kernel(), device, problem);
}

Choices rms_norm_choices(const DeviceInfo& device, const RowProblem& problem) {
  return choices(plain_kernel(), device, problem);
}

void rms_norm(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& y,
              float epsilon, const RowOptions& options) {
  launch(plain_kernel(), stream, {x, weight, y}, {epsilon}, options);
}

Plan plan_rms_norm_residual(const DeviceInfo& device, const RowProblem& problem) {
  return plan(residual_kernel(), device, problem);
}

Choices rms_norm_residual_choices(const DeviceInfo& device, const RowProblem& problem) {
  return choices(residual_kernel(), device, problem);
}

void rms_norm_residual(const Stream& stream, const Tensor& x, const Tensor& residual,
                       const Tensor& weight, const Tensor& sum, const Tensor& y, float epsilon,
                       const RowOptions& options) {
  launch(residual_kernel(), stream, {x, residual, weight, sum, y}, {epsilon}, options);
}

KernelDescription describe_rms_norm() {
  return describe(plain_kernel(), "x / sqrt(mean(x ** 2) + epsilon) * weight.",
                  "RMS normalization of rows in f32, f16 or bf16, for sm_80 and later and for AMD");
}

KernelDescription describe_rms_norm_residual() {
  return describe(residual_kernel(), "x + residual, and its `rms_norm`.",
                  "x + residual, and its rms_norm");
}

}  // namespace warpsmith::kernels
