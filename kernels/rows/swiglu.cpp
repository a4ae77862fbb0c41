#include "warpsmith/kernels/swiglu.hpp"

#include "rows/plan.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

Reg sigmoid_of(ptx::Builder& k, Reg value) {
  return reciprocal(k, exponential(k, -value) + 1.0);
}

void build_swiglu(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row gate = team.row_of(team.input("gate"));
  const Row up = team.row_of(team.input("up"));
  const Row y = team.align_to(team.row_of(team.output("y")));
  const Chunk chunk = team.first_chunk();
  wait_for_earlier_kernels(k, variant);

  const Fragment gates = team.load(gate, chunk, Use::last);
  const Fragment ups = team.load(up, chunk, Use::last);
  for (const Access& access : chunk) {
    const Regs values = widen(k, gates[access.index]);
    const Regs factors = widen(k, ups[access.index]);
    for (int i = 0; i < values.size(); ++i) {
      k.set(values[i], values[i] * sigmoid_of(k, values[i]) * factors[i]);
    }
    team.store(y, access, values);
  }
}

void build_swiglu_backward(ptx::Builder& k, const Variant& variant) {
  Team team(k, variant);
  const Row gate = team.row_of(team.input("gate"));
  const Row up = team.row_of(team.input("up"));
  const Row dy = team.row_of(team.input("dy"));
  const Row dgate = team.align_to(team.row_of(team.output("dgate")), Stores::other_rows);
  const Row dup = team.row_of(team.output("dup"));
  const Chunk chunk = team.first_chunk();
  wait_for_earlier_kernels(k, variant);

  const Fragment all_gates = team.load(gate, chunk, Use::last);
  const Fragment all_ups = team.load(up, chunk, Use::last);
  const Fragment all_dys = team.load(dy, chunk, Use::last);
  for (const Access& access : chunk) {
    const Regs gates = widen(k, all_gates[access.index]);
    const Regs ups = widen(k, all_ups[access.index]);
    const Regs dys = widen(k, all_dys[access.index]);
    const Regs of_gate = k.regs(f32, gates.size(), "dgate");
    const Regs of_up = k.regs(f32, gates.size(), "dup");
    for (int i = 0; i < gates.size(); ++i) {
      const Reg sigmoid = sigmoid_of(k, gates[i]);
      const Expr slope = sigmoid * math::fma(gates[i], 1.0 - sigmoid, 1.0);
      k.set(of_gate[i], dys[i] * ups[i] * slope);
      k.set(of_up[i], dys[i] * (gates[i] * sigmoid));
    }
    team.store(dgate, access, of_gate);
    team.store(dup, access, of_up);
  }
}

const RowKernel& swiglu_kernel() {
  static const RowKernel kernel = {
      .name = "swiglu",
      .tensors = {input_rows("gate"), input_rows("up"), output_rows("y")},
      .scalars = {},
      .share = {.usual = 16, .most = 16, .reduces = false},
      .build = build_swiglu};
  return kernel;
}

const RowKernel& swiglu_backward_kernel() {
  static const RowKernel kernel = {
      .name = "swiglu_backward",
      .tensors = {input_rows("gate"), input_rows("up"), input_rows("dy"), output_rows("dgate"),
                  output_rows("dup")},
      .scalars = {},
      .share = {.usual = 16, .most = 16, .reduces = false},
      .build = build_swiglu_backward};
  return kernel;
}

}  // namespace

Plan plan_swiglu(const DeviceInfo& device, const RowProblem& problem) {
  return plan(swiglu_kernel(), device, problem);
}

Choices swiglu_choices(const DeviceInfo& device, const RowProblem& problem) {
  return choices(swiglu_kernel(), device, problem);
}

void swiglu(const Stream& stream, const Tensor& gate, const Tensor& up, const Tensor& y,
            const RowOptions& options) {
  launch(swiglu_kernel(), stream, {gate, up, y}, {}, options);
}

KernelDescription describe_swiglu() {
  return describe(swiglu_kernel(), "silu(gate) * up.", "silu(gate) * up");
}

KernelDescription describe_swiglu_backward() {
  return describe(swiglu_backward_kernel(),
                  "The gradients of gate and of up, from that of `swiglu`'s result.",
                  "dgate and dup of swiglu");
}

}  // namespace warpsmith::kernels
