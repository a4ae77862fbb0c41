// The host side of the norms' backward passes. The first launch gives dx, and one more follows for
// the gradient of each vector. All take the number of partial sums from the size of a workspace, so
// they agree on it.
#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "common/candidates.hpp"
#include "common/common.hpp"
#include "rows/norm_backward_kernels.hpp"
#include "rows/operands.hpp"
#include "rows/plan.hpp"
#include "warpsmith/kernels/layer_norm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

const RowKernel& backward_kernel(Norm norm) {
  constexpr Share share = {.usual = 16, .most = 16, .sums_over_rows = true};
  static const RowKernel rms = {.name = "rms_norm_backward",
                                .tensors = {input_rows("x"), one_row("weight"), input_rows("dy"),
                                            output_rows("dx"), gradient_of("weight")},
                                .scalars = {{"epsilon", f32, rms_norm_epsilon}},
                                .share = share,
                                .build = build_rms_norm_backward,
                                .unaligned_outputs = 1};
  static const RowKernel layer = {
      .name = "layer_norm_backward",
      .tensors = {input_rows("x"), one_row("weight"), one_row("bias"), input_rows("dy"),
                  output_rows("dx"), gradient_of("weight"), gradient_of("bias")},
      .scalars = {{"epsilon", f32, layer_norm_epsilon}},
      .share = share,
      .build = build_layer_norm_backward,
      .unaligned_outputs = 2};
  return norm == Norm::rms ? rms : layer;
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

// All that the launches are built from.
struct Launches {
  Launches(Norm norm, const DeviceInfo& device, const RowProblem& problem)
      : kernel(&backward_kernel(norm)),
        variant(checked_variant(*kernel, device, problem)),
        sums(column_sums(norm, variant)),
        partials(device, variant),
        columns(columns_of_block(problem.width)),
        target(device.target) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      workspace_bytes = ceil_div(workspace_bytes, widest_access) * widest_access +
                        partials.workspace_bytes(problem.rows, problem.width);
    }
  }

  std::string name() const {
    return fmt::format("{}.{}.{}.{}", kernel->name, to_string(variant), partials.name(),
                       target.name());
  }

  // With nothing to sum over the rows, each row has a team of its own.
  Program of_dx() const {
    Signature start = start_of_signature(variant);
    if (!sums.empty()) {
      start.grid[0] = select(symbol("width") > 0, partials.clusters() * variant.cluster_blocks, 0);
      start.requirements.push_back(partials.has_room());
    }
    return program_of(kernel->name, target, start,
                      [&](ptx::Builder& k) { kernel->build(k, variant); });
  }

  Program of_sum(const ColumnSum& sum) const {
    const Signature start = {.requirements = {partials.has_room()},
                             .grid = {ceil_div(symbol("width"), columns), 1, 1},
                             .block = {most_block_threads},
                             .dependent = variant.dependent_launch};
    const std::string forward = kernel->name.substr(0, kernel->name.rfind('_'));
    return program_of(forward + "_" + sum.gradient, target, start, [&](ptx::Builder& k) {
      build_column_sum(k, variant, sum, partials.count(), columns);
    });
  }

  // The launches see only the planned part of the caller's workspace, so the result does not
  // depend on its size.
  Program of_all() const {
    const Expr bytes = partials.workspace_bytes(row_count(variant), symbol("width"));
    std::vector<ProgramLaunch> launches = {{of_dx()}};
    std::vector<TensorSpec> scratch;
    for (const ColumnSum& sum : sums) {
      launches.push_back({of_sum(sum)});
      scratch.push_back({sum.workspace, Direction::output, u8, {bytes}});
    }
    return in_sequence(kernel->name, std::move(launches), std::move(scratch));
  }

  Plan plan(std::string variant_name, std::function<Program()> build) const {
    return {std::move(variant_name), std::move(build), static_cast<std::size_t>(workspace_bytes)};
  }

  const RowKernel* kernel;
  Variant variant;
  std::vector<ColumnSum> sums;
  Partials partials;
  int columns;
  Target target;
  std::int64_t workspace_bytes = 0;
};

Plan plan_first_launch(const Launches& launches) {
  return launches.plan(launches.name(), [launches] { return launches.of_dx(); });
}

Plan plan_all_launches(const Launches& launches) {
  return launches.plan(fmt::format("{}+dweight.{}", launches.name(), launches.columns),
                       [launches] { return launches.of_all(); });
}

Choices backward_choices(Norm norm, const DeviceInfo& device, const RowProblem& problem,
                         Plan (*plan_with)(const Launches&)) {
  const RowKernel& kernel = backward_kernel(norm);
  const std::vector<Config> configs = candidates(kernel, device, problem);
  return choices_from(key_of(kernel, problem), configs, [&](const Config& config) {
    RowProblem configured = problem;
    configured.dependent_launch = config.dependent_launch;
    return plan_with({norm, device, configured});
  });
}

KernelDescription describe_backward(Norm norm, std::string summary, std::string in_list) {
  const RowKernel& kernel = backward_kernel(norm);
  KernelDescription description = describe(kernel, std::move(summary), std::move(in_list));
  description.takes_workspace = true;
  description.plan = [norm, &kernel](const DeviceInfo& device, const KernelCall& call) {
    return plan_all_launches({norm, device, problem_of(kernel, call)});
  };
  description.choices = [norm, &kernel](const DeviceInfo& device, const KernelCall& call) {
    return backward_choices(norm, device, problem_of(kernel, call), plan_all_launches);
  };
  return description;
}

}  // namespace

Plan plan_rms_norm_backward(const DeviceInfo& device, const RowProblem& problem) {
  return plan_first_launch({Norm::rms, device, problem});
}

Plan plan_rms_norm_dweight(const DeviceInfo& device, const RowProblem& problem) {
  const Launches launches(Norm::rms, device, problem);
  if (launches.sums.empty()) {
    refuse("rms_norm_dweight", "the problem has no weight");
  }
  return launches.plan(
      fmt::format("rms_norm_dweight.{}.{}.{}{}.{}", to_string(launches.sums[0].dtype),
                  launches.columns, launches.partials.name(),
                  launches.variant.dependent_launch ? "" : ".serial", device.target),
      [launches] { return launches.of_sum(launches.sums[0]); });
}

Choices rms_norm_backward_choices(const DeviceInfo& device, const RowProblem& problem) {
  return backward_choices(Norm::rms, device, problem, plan_first_launch);
}

void rms_norm_backward(const Stream& stream, const Tensor& x, const Tensor& weight,
                       const Tensor& dy, const Tensor& dx, const Tensor& dweight,
                       const Tensor& workspace, float epsilon, const RowOptions& options) {
  const Device& device = stream.device();
  const RowKernel& kernel = backward_kernel(Norm::rms);
  const std::array tensors = {x, weight, dy, dx, dweight, workspace};
  RowProblem problem = problem_of(kernel, {tensors});
  problem.dependent_launch =
      chosen_variant(kernel, device.info(), problem, options).dependent_launch;
  device.load(plan_all_launches({Norm::rms, device.info(), problem}))
      .launch(stream, tensors, std::array{Number(epsilon)});
}

KernelDescription describe_rms_norm_backward() {
  return describe_backward(Norm::rms,
                           "The gradients of x and of weight, from that of `rms_norm`'s result.",
                           "dx and dweight of rms_norm, in two launches");
}

KernelDescription describe_layer_norm_backward() {
  return describe_backward(
      Norm::layer, "The gradients of x, weight and bias, from that of `layer_norm`'s result.",
      "dx, dweight and dbias of layer_norm, in three launches");
}

}  // namespace warpsmith::kernels
