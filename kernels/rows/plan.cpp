#include "rows/plan.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "common/candidates.hpp"
#include "common/common.hpp"
#include "common/gfx_parts.hpp"
#include "rows/operands.hpp"

namespace warpsmith::kernels::rows {
namespace {

// The greatest power of two, up to 16, that divides the address of every row.
int row_alignment(const Tensor& tensor) {
  auto offsets = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(tensor.data));
  if (tensor.shape.size() == 2 && tensor.shape[0] > 1) {
    offsets |= static_cast<std::uint64_t>(tensor.stride(0)) * size_of(tensor.dtype);
  }
  return 1 << std::countr_zero(offsets | widest_access);
}

Program build_gfx_program(const RowKernel& kernel, const Variant& variant,
                          const std::string& target) {
  Signature start = start_of_signature(variant);
  start.dependent = false;
  return gfx::program_of(kernel.name, target, start, [&](amdgcn::Builder& k) {
    kernel.build_gfx(k, variant);
    k.signature().requirements.push_back({symbol("width") * size_of(variant.dtype) <= max_size,
                                          "on AMD GPUs, a row must be under 2 GiB"});
  });
}

Variant variant_of(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem,
                   const Config& config) {
  if (Target(device.target, {}).is_amd()) {
    return choose_gfx_variant(problem);
  }
  Variant variant =
      choose_variant(problem, kernel.share, Target(device.target), config.team_threads);
  variant.dependent_launch = config.dependent_launch;
  return variant;
}

// Without a stated limit, ptxas spills a little or serializes loads to fit one more block. Aligned
// rows with the usual number of elements per thread fit in 64 registers. Wider aligned rows get no
// limit: they need about 64, so that limit could force a spill, and a higher one would halve the
// occupancy.
void limit_registers(ptx::Builder& k, const Variant& variant, Share share) {
  const bool is_usual = variant.cluster_blocks == 1 && variant.coverage != Coverage::two_passes &&
                        variant.accesses * variant.access_elements() <= share.usual;
  if (variant.alignment() < widest_access) {
    k.minnctapersm(variant.blocks_at_128_registers());
  } else if (is_usual) {
    k.minnctapersm(2 * variant.blocks_at_128_registers());
  }
}

Plan plan_of(const RowKernel& kernel, const DeviceInfo& device, const Variant& variant) {
  const auto build = [&kernel, variant, target = device.target] {
    if (Target(target, {}).is_amd()) {
      return build_gfx_program(kernel, variant, target);
    }
    const auto body = [&](ptx::Builder& k) {
      limit_registers(k, variant, kernel.share);
      kernel.build(k, variant);
    };
    return program_of(kernel.name, Target(target), start_of_signature(variant), body);
  };
  return {fmt::format("{}.{}.{}", kernel.name, to_string(variant), device.target), build};
}

}  // namespace

std::string to_string(const Config& config) {
  return fmt::format("{}threads{}", config.team_threads, config.dependent_launch ? "" : ".serial");
}

Variant checked_variant(const RowKernel& kernel, const DeviceInfo& device,
                        const RowProblem& problem) {
  const bool is_amd = Target(device.target, {}).is_amd();
  if (is_amd && kernel.build_gfx == nullptr) {
    refuse(kernel.name, "it has no AMDGCN form, but the target is " + device.target);
  }
  if (!is_supported(Target(device.target, {}))) {
    refuse(kernel.name,
           fmt::format("it needs sm_80 or later, but the target is {}", device.target));
  }
  if (problem.dtype != f32 && problem.dtype != f16 && problem.dtype != bf16) {
    refuse(kernel.name,
           fmt::format("the type must be f32, f16 or bf16, but is {}", to_string(problem.dtype)));
  }
  if (problem.alignment < size_of(problem.dtype) ||
      !std::has_single_bit(static_cast<unsigned>(problem.alignment))) {
    refuse(kernel.name,
           fmt::format("the alignment must be a power of two and at least {}, but is {}",
                       size_of(problem.dtype), problem.alignment));
  }
  require_size(kernel.name, "the row count", problem.rows);
  require_size(kernel.name, "the width", problem.width);
  return is_amd ? choose_gfx_variant(problem)
                : choose_variant(problem, kernel.share, Target(device.target));
}

Program program_of(const std::string& name, Target target, const Signature& start,
                   const ptx::ModuleBuilder::Body& body) {
  return ptx::build_program(name, target.name(), [&](ptx::Builder& k) {
    k.signature() = start;
    k.signature().dependent = start.dependent && target.sm() >= 90;
    k.reqntid(start.block);
    if (start.cluster.volume() > 1) {
      k.reqnctapercluster(start.cluster);
    }
    body(k);
    k << ptx::ret();
  });
}

Plan plan(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem) {
  return plan_of(kernel, device, checked_variant(kernel, device, problem));
}

Choices choices(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem) {
  const std::vector<Config> configs = candidates(kernel, device, problem);
  return choices_from(key_of(kernel, problem), configs, [&](const Config& config) {
    return plan_of(kernel, device, variant_of(kernel, device, problem, config));
  });
}

// The candidates are the default team size, and twice and half that size if the coverage stays the
// same. A single warp is not halved, but tried at four times its size. A kernel that sums over rows
// keeps its team size, because its workspace depends on it.
std::vector<Config> candidates(const RowKernel& kernel, const DeviceInfo& device,
                               const RowProblem& problem) {
  const Variant usual = checked_variant(kernel, device, problem);
  std::vector<Config> configs = {{usual.team_threads()}};
  if (Target(device.target, {}).is_amd()) {
    return configs;
  }
  const int team = usual.team_threads();
  for (const int threads : {2 * team, team == warp_size ? 4 * team : team / 2}) {
    if (kernel.share.sums_over_rows || threads < warp_size) {
      continue;
    }
    const Variant other = variant_of(kernel, device, problem, {threads});
    if (other.team_threads() == threads && threads <= other.row_accesses(problem.width) &&
        other.coverage == usual.coverage) {
      configs.push_back({threads});
    }
  }
  if (Target(device.target).sm() >= 90) {
    configs = with_serial_twins(configs);
    std::erase_if(configs, [&](const Config& config) {
      return config.dependent_launch && !problem.dependent_launch;
    });
  }
  return configs;
}

TuningKey key_of(const RowKernel& kernel, const RowProblem& problem) {
  const bool is_aligned = natural_access_bytes(problem) == widest_access;
  return {kernel.name, fmt::format("{}x{} {}{}", problem.rows, problem.width,
                                   to_string(problem.dtype), is_aligned ? "" : " unaligned")};
}

Variant chosen_variant(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem,
                       const RowOptions& options) {
  Variant variant = checked_variant(kernel, device, problem);
  if (options.tuning != nullptr) {
    const Config config = tuned_config(*options.tuning, device, key_of(kernel, problem),
                                       candidates(kernel, device, problem));
    variant = variant_of(kernel, device, problem, config);
  }
  variant.dependent_launch = variant.dependent_launch && options.dependent_launch;
  return variant;
}

RowProblem problem_of(const RowKernel& kernel, std::span<const Tensor> tensors) {
  const Tensor& first = tensors.front();
  require_matrix(kernel.name, kernel.tensors.front().name, first);
  int alignment = widest_access;
  for (const Tensor& tensor : tensors) {
    alignment = std::min(alignment, row_alignment(tensor));
  }
  // A tensor that is not even aligned to its element size is reported by the signature check.
  return {first.shape[0], first.shape[1], first.dtype, std::max(alignment, size_of(first.dtype))};
}

void launch(const RowKernel& kernel, const Stream& stream, std::initializer_list<Tensor> tensors,
            std::initializer_list<Number> scalars, const RowOptions& options) {
  const Device& device = stream.device();
  const Variant variant =
      chosen_variant(kernel, device.info(), problem_of(kernel, tensors), options);
  device.load(plan_of(kernel, device.info(), variant)).launch(stream, tensors, scalars);
}

TensorDescription input_rows(std::string name) {
  return {.name = std::move(name), .shape = {symbol("rows"), symbol("width")}, .folds_rows = true};
}

TensorDescription output_rows(std::string name) {
  TensorDescription matrix = input_rows(std::move(name));
  matrix.direction = Direction::output;
  return matrix;
}

TensorDescription one_row(std::string name, Direction direction) {
  return {std::move(name), direction, {symbol("width")}};
}

KernelDescription describe(const RowKernel& kernel, std::string summary, std::string in_list) {
  return {.name = kernel.name,
          .summary = std::move(summary),
          .tensors = kernel.tensors,
          .scalars = kernel.scalars,
          .plan =
              [&kernel](const DeviceInfo& device, const KernelCall& call) {
                return plan(kernel, device, problem_of(kernel, call.tensors));
              },
          .choices =
              [&kernel](const DeviceInfo& device, const KernelCall& call) {
                return choices(kernel, device, problem_of(kernel, call.tensors));
              },
          .presets = {{.summary = std::move(in_list),
                       .sizes = {"rows", "width"},
                       .large = {bf16, {4096, 4096}}}}};
}

}  // namespace warpsmith::kernels::rows
