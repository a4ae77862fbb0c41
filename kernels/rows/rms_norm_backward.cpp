// The host side of RMSNorm's backward pass. Both launches take the number of partial sums from the
// size of the workspace, so they agree on it.
#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "common/candidates.hpp"
#include "common/common.hpp"
#include "rows/operands.hpp"
#include "rows/plan.hpp"
#include "rows/rms_norm_backward_kernels.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

const RowKernel& backward_kernel() {
  static const RowKernel kernel = {
      .name = "rms_norm_backward",
      .tensors = {input_rows("x"), one_row("weight"), input_rows("dy"), output_rows("dx"),
                  one_row("dweight", Direction::output)},
      .scalars = {{"epsilon", f32, rms_norm_epsilon}},
      .share = {.usual = 16, .most = 16, .sums_over_rows = true},
      .build = build_rms_norm_backward};
  return kernel;
}

// How the clusters of the first launch share the workspace.
class Partials {
 public:
  // A cluster must fit within one GPC, which leaves some multiprocessors unused: an H100 runs 30
  // clusters of 4 on its 132. One cluster too many would double the time.
  Partials(const DeviceInfo& device, const Variant& variant)
      : of_cluster_(partials_of_cluster(variant)) {
    const int all = device.multiprocessors;
    const int usable = variant.cluster_blocks > 2 ? all - all / 8 : all;
    const int blocks = usable * variant.blocks_at_128_registers();
    most_clusters_ = std::max(blocks / variant.cluster_blocks, 1);
  }

  // `Size` is an integer or an `Expr`. The result is never 0, so that an empty problem takes the
  // same tensors.
  template <class Size>
  Size workspace_bytes(const Size& rows, const Size& width) const {
    using std::max;
    using std::min;
    const Size one = 1;
    const Size clusters = min(max(ceil_div(rows, of_cluster_), one), Size(most_clusters_));
    return clusters * (of_cluster_ * size_of(f32)) * max(width, one);
  }

  Expr clusters() const {
    const Expr cluster_bytes = max(symbol("width"), 1) * (of_cluster_ * size_of(f32));
    return min(symbol("workspace_bytes") / cluster_bytes, most_clusters_);
  }

  Expr count() const { return clusters() * of_cluster_; }

  Requirement has_room() const {
    return {clusters() > 0, "the workspace is smaller than the plan's workspace_bytes"};
  }

  std::string name() const { return fmt::format("{}x{}", most_clusters_, of_cluster_); }

 private:
  int of_cluster_;
  int most_clusters_;
};

// A block may take as little as one 32-byte sector of each partial sum, so that a narrow dweight
// still gets several blocks.
int columns_of_block(std::int64_t width) {
  const auto for_128_blocks = static_cast<unsigned>(std::clamp<std::int64_t>(width / 128, 8, 256));
  return static_cast<int>(std::bit_floor(for_128_blocks));
}

// All that the two launches are built from.
struct Launches {
  Launches(const DeviceInfo& device, const RowProblem& problem)
      : variant(checked_variant(backward_kernel(), device, problem)),
        partials(device, variant),
        columns(columns_of_block(problem.width)),
        target(device.target),
        workspace_bytes(
            static_cast<std::size_t>(partials.workspace_bytes(problem.rows, problem.width))) {}

  Program of_dx() const {
    Signature start = start_of_signature(variant);
    start.grid[0] = select(symbol("width") > 0, partials.clusters() * variant.cluster_blocks, 0);
    return program_of(backward_kernel().name, target, start, [&](ptx::Builder& k) {
      backward_kernel().build(k, variant);
      k.signature().requirements.push_back(partials.has_room());
    });
  }

  Program of_dweight() const {
    const Signature start = {.requirements = {partials.has_room()},
                             .grid = {ceil_div(symbol("width"), columns), 1, 1},
                             .block = {most_block_threads},
                             .dependent = variant.dependent_launch};
    return program_of("rms_norm_dweight", target, start, [&](ptx::Builder& k) {
      build_rms_norm_dweight(k, variant, partials.count(), columns);
    });
  }

  // The launches see only the planned part of the caller's workspace, so the result does not
  // depend on its size.
  Program of_both() const {
    const Expr bytes = partials.workspace_bytes(symbol("rows"), symbol("width"));
    return in_sequence(backward_kernel().name, {{of_dx()}, {of_dweight()}},
                       {{"workspace", Direction::output, u8, {bytes}}});
  }

  Variant variant;
  Partials partials;
  int columns;
  Target target;
  std::size_t workspace_bytes;
};

Plan plan_both_launches(const DeviceInfo& device, const RowProblem& problem) {
  const Launches launches(device, problem);
  return {fmt::format("rms_norm_backward.{}.{}.{}+dweight.{}", to_string(launches.variant),
                      launches.partials.name(), device.target, launches.columns),
          [launches] { return launches.of_both(); }, launches.workspace_bytes};
}

Choices backward_choices(const DeviceInfo& device, const RowProblem& problem,
                         Plan (*plan_with)(const DeviceInfo&, const RowProblem&)) {
  const std::vector<Config> configs = candidates(backward_kernel(), device, problem);
  return choices_from(key_of(backward_kernel(), problem), configs, [&](const Config& config) {
    RowProblem configured = problem;
    configured.dependent_launch = config.dependent_launch;
    return plan_with(device, configured);
  });
}

// The second launch stores single elements, so dweight does not affect the alignment.
RowProblem backward_problem(std::span<const Tensor> tensors) {
  return problem_of(backward_kernel(), tensors.first(4));
}

}  // namespace

Plan plan_rms_norm_backward(const DeviceInfo& device, const RowProblem& problem) {
  const Launches launches(device, problem);
  return {fmt::format("rms_norm_backward.{}.{}.{}", to_string(launches.variant),
                      launches.partials.name(), device.target),
          [launches] { return launches.of_dx(); }, launches.workspace_bytes};
}

Plan plan_rms_norm_dweight(const DeviceInfo& device, const RowProblem& problem) {
  const Launches launches(device, problem);
  return {fmt::format("rms_norm_dweight.{}.{}.{}{}.{}", to_string(problem.dtype), launches.columns,
                      launches.partials.name(), launches.variant.dependent_launch ? "" : ".serial",
                      device.target),
          [launches] { return launches.of_dweight(); }, launches.workspace_bytes};
}

Choices rms_norm_backward_choices(const DeviceInfo& device, const RowProblem& problem) {
  return backward_choices(device, problem, plan_rms_norm_backward);
}

void rms_norm_backward(const Stream& stream, const Tensor& x, const Tensor& weight,
                       const Tensor& dy, const Tensor& dx, const Tensor& dweight,
                       const Tensor& workspace, float epsilon, const RowOptions& options) {
  const Device& device = stream.device();
  const std::array tensors = {x, weight, dy, dx, dweight, workspace};
  RowProblem problem = backward_problem(tensors);
  problem.dependent_launch =
      chosen_variant(backward_kernel(), device.info(), problem, options).dependent_launch;
  device.load(plan_both_launches(device.info(), problem))
      .launch(stream, tensors, std::array{Number(epsilon)});
}

KernelDescription describe_rms_norm_backward() {
  KernelDescription description = describe(
      backward_kernel(), "The gradients of x and of weight, from that of `rms_norm`'s result.",
      "dx and dweight of rms_norm, in two launches");
  description.takes_workspace = true;
  description.plan = [](const DeviceInfo& device, const KernelCall& call) {
    return plan_both_launches(device, backward_problem(call.tensors));
  };
  description.choices = [](const DeviceInfo& device, const KernelCall& call) {
    return backward_choices(device, backward_problem(call.tensors), plan_both_launches);
  };
  return description;
}

}  // namespace warpsmith::kernels
