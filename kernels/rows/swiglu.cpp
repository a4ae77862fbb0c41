#include "warpsmith/kernels/swiglu.hpp"

#include "rows/plan.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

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
      const Reg sigmoid = reciprocal(k, exponential(k, -values[i]) + 1.0);
      k.set(values[i], values[i] * sigmoid * factors[i]);
    }
    team.store(y, access, values);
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

}  // namespace warpsmith::kernels
