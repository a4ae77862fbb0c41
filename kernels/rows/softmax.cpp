// Each thread computes its exponentials relative to its own maximum (its peak), so one reduction
// finds both the row's maximum and its sum.
//
// A peak is never below the lowest finite number, so -inf always gives 0. The rows for which
// PyTorch returns NaN then need no special code: a row of only -inf ends in 0 * (1 / 0), and a NaN
// or inf - inf propagates to the sum.
#include "warpsmith/kernels/softmax.hpp"

#include <limits>

#include "rows/plan.hpp"
#include "rows/reduction.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

constexpr double minus_infinity = -std::numeric_limits<double>::infinity();
constexpr double lowest = std::numeric_limits<float>::lowest();

std::vector<Regs> exponentials(ptx::Builder& k, const Fragment& fragment, Reg peak) {
  std::vector<Regs> powers;
  for (const Packed& packed : fragment) {
    powers.push_back(widen(k, packed));
    for (const Reg value : powers.back()) {
      k.set(value, exponential(k, value - peak));
    }
  }
  return powers;
}

// Calls `raise` to change `peak`, and rescales `sum` to be relative to the new peak.
void raise_peak(ptx::Builder& k, Reg peak, Reg sum, const std::function<void()>& raise) {
  const Reg old_peak = k.let(peak);
  raise();
  k.set(sum, sum * exponential(k, old_peak - peak));
}

void include_in_peak(ptx::Builder& k, Reg peak, const Fragment& fragment) {
  for (const Packed& packed : fragment) {
    for (const Reg value : widen(k, packed)) {
      k.set(peak, max(peak, value));
    }
  }
}

void build_softmax(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row x = team.row_of(team.input("x"));
  const Row y = team.align_to(team.row_of(team.output("y")));
  const TeamReduction reduction(k, variant);
  const Regs summary = zeros(k, 2, "summary");
  const Reg peak = summary[0];
  const Reg sum = summary[1];
  k.set(peak, lowest);
  wait_for_earlier_kernels(k, variant);

  std::vector<Regs> powers;
  team.for_each_chunk([&](const Chunk& chunk) {
    const Fragment fragment = team.load(x, chunk, Use::again, minus_infinity);
    raise_peak(k, peak, sum, [&] { include_in_peak(k, peak, fragment); });
    powers = exponentials(k, fragment, peak);
    for (const Regs values : powers) {
      for (const Reg value : values) {
        k.set(sum, sum + value);
      }
    }
  });
  const Reg own_peak = k.let(peak, "own_peak");
  reduction.merge(summary, [&](int lanes) {
    raise_peak(k, peak, sum, [&] { reduce_lanes(k, peak, max, lanes); });
    reduce_lanes(k, sum, std::plus(), lanes);
  });
  const Reg inverse_sum = reciprocal(k, sum);
  const Reg scale = k.let(exponential(k, own_peak - peak) * inverse_sum, "scale");

  team.for_each_chunk([&](const Chunk& chunk) {
    if (variant.coverage == Coverage::two_passes) {
      powers = exponentials(k, team.load(x, chunk, Use::last), own_peak);
    }
    for (const Access& access : chunk) {
      for (const Reg value : powers[access.index]) {
        k.set(value, value * scale);
      }
      team.store(y, access, powers[access.index]);
    }
  });
}

// dx = y * (dy - sum(y * dy)).
void build_softmax_backward(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row y = team.row_of(team.input("y"));
  const Row dy = team.row_of(team.input("dy"));
  const Row dx = team.align_to(team.row_of(team.output("dx")));
  const TeamReduction reduction(k, variant);
  const Regs products = zeros(k, 1, "products");
  wait_for_earlier_kernels(k, variant);

  Fragment all_ys;
  Fragment all_dys;
  team.for_each_chunk([&](const Chunk& chunk) {
    all_ys = team.load(y, chunk, Use::again);
    all_dys = team.load(dy, chunk, Use::again);
    for (const Access& access : chunk) {
      const Regs ys = widen(k, all_ys[access.index]);
      const Regs dys = widen(k, all_dys[access.index]);
      for (int i = 0; i < ys.size(); ++i) {
        k << ptx::fma.rn.f32(products[0], ys[i], dys[i], products[0]);
      }
    }
  });
  reduction.sum(products);

  team.for_each_chunk([&](const Chunk& chunk) {
    team.reload(all_ys, y, chunk, Use::last);
    team.reload(all_dys, dy, chunk, Use::last);
    for (const Access& access : chunk) {
      const Regs values = widen(k, all_ys[access.index]);
      const Regs dys = widen(k, all_dys[access.index]);
      for (int i = 0; i < values.size(); ++i) {
        k.set(values[i], values[i] * (dys[i] - products[0]));
      }
      team.store(dx, access, values);
    }
  });
}

const RowKernel& softmax_kernel() {
  static const RowKernel kernel = {.name = "softmax",
                                   .tensors = {input_rows("x"), output_rows("y")},
                                   .scalars = {},
                                   .share = {.usual = 32, .most = 64},
                                   .build = build_softmax};
  return kernel;
}

const RowKernel& softmax_backward_kernel() {
  static const RowKernel kernel = {
      .name = "softmax_backward",
      .tensors = {input_rows("y"), input_rows("dy"), output_rows("dx")},
      .scalars = {},
      .share = {.usual = 32, .most = 32, .holds_two_rows = true},
      .build = build_softmax_backward};
  return kernel;
}

}  // namespace

Plan plan_softmax(const DeviceInfo& device, const RowProblem& problem) {
  return plan(softmax_kernel(), device, problem);
}

Choices softmax_choices(const DeviceInfo& device, const RowProblem& problem) {
  return choices(softmax_kernel(), device, problem);
}

void softmax(const Stream& stream, const Tensor& x, const Tensor& y, const RowOptions& options) {
  launch(softmax_kernel(), stream, {x, y}, {}, options);
}

KernelDescription describe_softmax() {
  return describe(softmax_kernel(), "exp(x) / sum(exp(x)), along the last dimension.",
                  "softmax of rows");
}

KernelDescription describe_softmax_backward() {
  return describe(softmax_backward_kernel(),
                  "The gradient of x, from `softmax`'s result and that result's gradient.",
                  "dx of softmax");
}

}  // namespace warpsmith::kernels
