#include "warpsmith/kernels/rms_norm.hpp"

#include "rows/constants.hpp"
#include "rows/plan.hpp"
#include "rows/reduction.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

// Returns the elements to normalize, which a second pass can read again from `source`.
using FirstPass = std::function<Fragment(const Chunk&)>;

struct Normalization {
  Row source;
  Row weight;
  Row y;
  Reg epsilon;
};

void normalize(ptx::Builder& k, const Variant& variant, const Team& team, const Normalization& of,
               const FirstPass& first_pass) {
  const TeamReduction reduction(k, variant);
  const Regs squares = zeros(k, 1, "squares");
  const Reg inverse_width = reciprocal(k, cast(f32, team.width()));
  wait_for_earlier_kernels(k, variant);

  // The reduction hides the latency of weights that are loaded before it. In larger shares or
  // teams, or with a longer lead, they would take so many registers that fewer blocks fit.
  const bool is_resident = variant.coverage == Coverage::resident;
  const bool loads_early = is_resident && variant.accesses <= 4 && variant.cluster_blocks == 1;
  const int lead = is_resident ? 4 : 2;
  std::optional<Constants> all_weights;
  Fragment fragment;
  team.for_each_chunk([&](const Chunk& chunk) {
    if (loads_early) {
      all_weights.emplace(k, team, of.weight, chunk, lead);
    }
    fragment = first_pass(chunk);
    for (const Packed& packed : fragment) {
      for (const Reg value : widen(k, packed)) {
        k << ptx::fma.rn.f32(squares[0], value, value, squares[0]);
      }
    }
  });
  reduction.sum(squares);
  const Reg scale = inverse_root_mean(k, squares[0], inverse_width, of.epsilon);

  team.for_each_chunk([&](const Chunk& chunk) {
    team.reload(fragment, of.source, chunk, Use::last);
    if (!loads_early) {
      // With no padding, ptxas 12.4 keeps every load's registers from the start, and spills.
      all_weights.emplace(k, team, of.weight, chunk, lead, 0.0);
    }
    for (const Access& access : chunk) {
      const Regs weights = all_weights.value().take(access);
      const Regs values = widen(k, fragment[access.index]);
      for (int i = 0; i < values.size(); ++i) {
        k.set(values[i], values[i] * scale * weights[i]);
      }
      team.store(of.y, access, values);
    }
  });
}

void build_plain(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row x = team.row_of(team.input("x"));
  const Row weight = team.vector("weight");
  const Row y = team.align_to(team.row_of(team.output("y")));
  const Reg epsilon = k.load_param(f32, "epsilon");
  normalize(k, variant, team, {x, weight, y, epsilon},
            [&](const Chunk& chunk) { return team.load(x, chunk, Use::again); });
}

void build_with_residual(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row x = team.row_of(team.input("x"));
  const Row residual = team.row_of(team.input("residual"));
  const Row weight = team.vector("weight");
  const Row sum = team.row_of(team.output("sum"));
  const Row y = team.align_to(team.row_of(team.output("y")), Stores::other_rows);
  const Reg epsilon = k.load_param(f32, "epsilon");
  normalize(k, variant, team, {sum, weight, y, epsilon}, [&](const Chunk& chunk) {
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
  });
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
