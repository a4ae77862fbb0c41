// The host side of RMSNorm's backward pass. Both launches take the number of partial sums from the
// size of the workspace, so they agree on it.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "common/candidates.hpp"
#include "common/common.hpp"
#include "rows/plan.hpp"
#include "rows/rms_norm_backward_kernels.hpp"
#include "warpsmith/kernels/rms_norm.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

const RowKernel& backward_kernel() {
  static const RowKernel description = {.name = "rms_norm_backward",
                                        .operands = {{"x", Role::input},
                                                     {"weight", Role::vector},
                                                     {"dy", Role::input},
                                                     {"dx", Role::output}},
                                        .scalars = {{"epsilon", f32}},
                                        .share = {.usual = 16, .most = 16, .sums_over_rows = true},
                                        .build = build_rms_norm_backward};
  return description;
}

// How the clusters of the first launch share the workspace.
class Partials {
 public:
  // A cluster must fit within one GPC, which strands some multiprocessors: an H100 runs 30
  // clusters of 4 on its 132. One cluster too many would double the time.
  Partials(const DeviceInfo& device, const Variant& variant)
      : of_cluster_(partials_of_cluster(variant)) {
    const int all = device.multiprocessors;
    const int usable = variant.cluster_blocks > 2 ? all - all / 8 : all;
    const int blocks = usable * variant.blocks_at_128_registers();
    most_clusters_ = std::max(blocks / variant.cluster_blocks, 1);
  }

  // Never 0, so that the kernels of an empty problem take the same tensors.
  std::size_t workspace_bytes(const RowProblem& problem) const {
    const auto clusters =
        std::clamp<std::int64_t>(ceil_div(problem.rows, of_cluster_), 1, most_clusters_);
    return static_cast<std::size_t>(clusters * of_cluster_ * size_of(f32) *
                                    std::max<std::int64_t>(problem.width, 1));
  }

  Expr clusters() const {
    const Expr cluster_bytes = max(symbol("width"), 1) * (of_cluster_ * size_of(f32));
    return min(symbol("workspace_bytes") / cluster_bytes, most_clusters_);
  }

  Expr count() const { return clusters() * of_cluster_; }

  void add_workspace(Signature& signature, Direction direction) const {
    signature.tensors.push_back(
        {"workspace", direction, u8, {symbol("workspace_bytes")}, {}, widest_access});
    signature.requirements.push_back(
        {clusters() > 0, "the workspace is smaller than the plan's workspace_bytes"});
    signature.parameters.emplace_back(pass::Pointer{"workspace"});
  }

  std::string name() const { return fmt::format("{}x{}", most_clusters_, of_cluster_); }

 private:
  int of_cluster_;
  int most_clusters_;
};

// From one sector of each partial, so that a narrow dweight still has several blocks.
int columns_of_block(std::int64_t width) {
  const auto for_128_blocks = static_cast<unsigned>(std::clamp<std::int64_t>(width / 128, 8, 256));
  return static_cast<int>(std::bit_floor(for_128_blocks));
}

Signature dweight_signature(const Partials& partials, const Variant& variant, int block_columns) {
  const Expr width = symbol("width");
  Signature signature = {.tensors = {{"dweight", Direction::output, variant.dtype, {width}}},
                         .parameters = {pass::Pointer{"dweight"}},
                         .grid = {ceil_div(width, block_columns), 1, 1},
                         .block = {most_block_threads},
                         .dependent = variant.dependent_launch};
  partials.add_workspace(signature, Direction::input);
  signature.parameters.emplace_back(pass::Value{u32, partials.count()});
  signature.parameters.emplace_back(pass::Value{u32, width});
  return signature;
}

// No more than the plan asks for, so that the result does not depend on the workspace's size.
Tensor planned_part(Tensor workspace, std::size_t bytes) {
  const auto wanted = static_cast<std::int64_t>(bytes);
  if (workspace.dtype != u8 || workspace.shape.size() != 1 || workspace.shape[0] < wanted) {
    refuse(backward_kernel().name,
           fmt::format("'workspace' must be a u8 vector of at least {} bytes", wanted));
  }
  workspace.shape = {wanted};
  return workspace;
}

}  // namespace

Plan plan_rms_norm_backward(const DeviceInfo& device, const RowProblem& problem) {
  const Variant variant = checked_variant(backward_kernel(), device, problem);
  const Partials partials(device, variant);
  const auto build = [variant, partials, target = ptx::Target(device.target)] {
    const RowKernel& backward = backward_kernel();
    Signature signature = signature_of(backward, variant);
    partials.add_workspace(signature, Direction::output);
    signature.grid[0] =
        select(symbol("width") > 0, partials.clusters() * variant.cluster_blocks, 0);
    return build_program(backward.name, target, std::move(signature),
                         [&](ptx::Builder& k) { backward.build(k, variant); });
  };
  return {
      fmt::format("rms_norm_backward.{}.{}.{}", to_string(variant), partials.name(), device.target),
      build, partials.workspace_bytes(problem)};
}

Plan plan_rms_norm_dweight(const DeviceInfo& device, const RowProblem& problem) {
  const Variant variant = checked_variant(backward_kernel(), device, problem);
  const Partials partials(device, variant);
  const int columns = columns_of_block(problem.width);
  const auto build = [partials, variant, columns, target = ptx::Target(device.target)] {
    return build_program("rms_norm_dweight", target, dweight_signature(partials, variant, columns),
                         [&](ptx::Builder& k) { build_rms_norm_dweight(k, variant, columns); });
  };
  return {fmt::format("rms_norm_dweight.{}.{}.{}{}.{}", to_string(problem.dtype), columns,
                      partials.name(), variant.dependent_launch ? "" : ".serial", device.target),
          build, partials.workspace_bytes(problem)};
}

Choices rms_norm_backward_choices(const DeviceInfo& device, const RowProblem& problem) {
  const std::vector<Config> configs = candidates(backward_kernel(), device, problem);
  return choices_from(key_of(backward_kernel(), problem), configs, [&](const Config& config) {
    RowProblem configured = problem;
    configured.dependent_launch = config.dependent_launch;
    return plan_rms_norm_backward(device, configured);
  });
}

void rms_norm_backward(const Stream& stream, const Tensor& x, const Tensor& weight,
                       const Tensor& dy, const Tensor& dx, const Tensor& dweight,
                       const Tensor& workspace, float epsilon, const RowOptions& options) {
  const Device& device = stream.device();
  RowProblem problem = problem_of(backward_kernel(), {x, weight, dy, dx});
  problem.dependent_launch =
      chosen_variant(backward_kernel(), device.info(), problem, options).dependent_launch;
  const Plan first = plan_rms_norm_backward(device.info(), problem);
  const Tensor partials = planned_part(workspace, first.workspace_bytes);
  // The second launch does not see x, and would take any width.
  if (dweight.dtype != x.dtype || dweight.shape.size() != 1 || dweight.shape[0] != problem.width) {
    refuse(backward_kernel().name,
           fmt::format("'dweight' must be a vector of {} {}", problem.width, to_string(x.dtype)));
  }
  require_apart(backward_kernel().name, {"dweight", dweight},
                {{"x", x}, {"weight", weight}, {"dy", dy}, {"dx", dx}});
  const Kernel second = device.load(plan_rms_norm_dweight(device.info(), problem));
  second.check({dweight, partials});
  device.load(first).launch(stream, {x, weight, dy, dx, partials}, {epsilon});
  second.launch(stream, {dweight, partials});
}

}  // namespace warpsmith::kernels
