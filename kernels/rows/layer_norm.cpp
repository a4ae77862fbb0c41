#include "warpsmith/kernels/layer_norm.hpp"

#include "rows/centre.hpp"
#include "rows/constants.hpp"
#include "rows/plan.hpp"
#include "rows/reduction.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

void build_layer_norm(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row x = team.row_of(team.input("x"));
  const Vector weight = team.weight();
  const Vector bias = team.bias();
  const Row y = team.align_to(team.row_of(team.output("y")));
  const Reg epsilon = k.load_param(f32, "epsilon");
  const TeamReduction reduction(k, variant);
  const Reg inverse_width = reciprocal(k, cast(f32, team.width()));
  wait_for_earlier_kernels(k, variant);

  const Chunk first_chunk = team.first_chunk();
  Fragment fragment = team.load(x, first_chunk, Use::again);
  const Reg centre = centre_of(k, team, reduction, x, first_chunk, fragment);

  const Regs moments = zeros(k, 2, "moments");
  const Reg sum = moments[0];
  const Reg squares = moments[1];
  const Reg farthest = k.let(0.0, "farthest");
  team.for_each_chunk([&](const Chunk& chunk) {
    team.reload(fragment, x, chunk, Use::again);
    for (const Access& access : chunk) {
      for (const Reg deviation : deviations(k, fragment, access, centre)) {
        k.set(sum, sum + deviation);
        k << ptx::fma.rn.f32(squares, deviation, deviation, squares);
        k.set(farthest, max(farthest, math::abs(deviation)));
      }
    }
  });
  reduction.sum(moments);
  const Reg miss = correct_for_miss(k, sum, squares, inverse_width);
  const Reg scale = inverse_root_mean(k, squares, inverse_width, epsilon);
  // Elements that equal the mean give the bias, even if an epsilon of 0 makes the scale inf.
  k.set(scale, select(farthest == 0.0 && miss == 0.0, 0.0, scale));

  team.for_each_chunk([&](const Chunk& chunk) {
    team.reload(fragment, x, chunk, Use::last);
    // A longer lead would take so many registers that fewer blocks fit.
    const int lead = 2;
    Constants all_weights(k, team, weight, chunk, lead, 0.0);
    Constants all_biases(k, team, bias, chunk, lead, 0.0);
    for (const Access& access : chunk) {
      const Regs weights = all_weights.take(access);
      const Regs biases = all_biases.take(access);
      const Regs values = deviations(k, fragment, access, centre);
      for (int i = 0; i < values.size(); ++i) {
        k << ptx::fma.rn.f32(values[i], k.let((values[i] - miss) * scale), weights[i], biases[i]);
      }
      team.store(y, access, values);
    }
  });
}

const RowKernel& layer_norm_kernel() {
  static const RowKernel kernel = {
      .name = "layer_norm",
      .tensors = {input_rows("x"), one_row("weight"), one_row("bias"), output_rows("y")},
      .scalars = {{"epsilon", f32, layer_norm_epsilon}},
      .share = {.usual = 32, .most = 64},
      .build = build_layer_norm};
  return kernel;
}

}  // namespace

Plan plan_layer_norm(const DeviceInfo& device, const RowProblem& problem) {
  return plan(layer_norm_kernel(), device, problem);
}

Choices layer_norm_choices(const DeviceInfo& device, const RowProblem& problem) {
  return choices(layer_norm_kernel(), device, problem);
}

void layer_norm(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& bias,
                const Tensor& y, float epsilon, const RowOptions& options) {
  launch(layer_norm_kernel(), stream, {x, weight, bias, y}, {epsilon}, options);
}

KernelDescription describe_layer_norm() {
  return describe(layer_norm_kernel(), "(x - mean) / sqrt(variance + epsilon) * weight + bias.",
                  "layer normalization of rows, with weight and bias");
}

}  // namespace warpsmith::kernels
