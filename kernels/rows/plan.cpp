#include "rows/plan.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "common/candidates.hpp"
#include "common/common.hpp"
#include "common/gfx_parts.hpp"
#include "rows/operands.hpp"

namespace warpsmith::kernels::rows {
namespace {

// The greatest power of two, up to 16, that divides the address of every row. For a tensor of
// another type than the rows', it is scaled to as many of their elements.
int row_alignment(const Tensor& tensor, Type dtype) {
  const int element = std::max(size_of(tensor.dtype), 1);
  auto offsets = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(tensor.data));
  for (std::size_t d = 0; d + 1 < tensor.shape.size(); ++d) {
    offsets |= tensor.shape[d] > 1 ? static_cast<std::uint64_t>(tensor.stride(d)) * element : 0;
  }
  const int bytes = 1 << std::countr_zero(offsets | widest_access);
  return bytes == widest_access ? bytes : std::min(bytes / element * size_of(dtype), widest_access);
}

void require_float(const RowKernel& kernel, std::string_view subject, Type dtype) {
  if (dtype != f32 && dtype != f16 && dtype != bf16) {
    refuse(kernel.name,
           fmt::format("{} must be f32, f16 or bf16, but is {}", subject, to_string(dtype)));
  }
}

// Returns null for a matrix.
RowVector* vector_of(RowProblem& problem, const TensorDescription& tensor) {
  if (tensor.folds_rows) {
    return nullptr;
  }
  return tensor.name == "weight" ? &problem.weight : &problem.bias;
}

std::vector<OptionDescription> options_of(const RowKernel& kernel) {
  std::vector<OptionDescription> options;
  for (const TensorDescription& tensor : kernel.tensors) {
    if (!tensor.folds_rows && tensor.direction == Direction::input) {
      options.push_back({.name = "no_" + tensor.name, .omits = {tensor.name, "d" + tensor.name}});
    }
  }
  return options;
}

Program build_gfx_program(const RowKernel& kernel, const Variant& variant,
                          const std::string& target) {
  Signature start = start_of_signature(variant);
  start.dependent = false;
  return gfx::program_of(kernel.name, target, start, [&](amdgcn::Builder& k) {
    kernel.build_gfx(k, variant);
    const int element = std::max(size_of(variant.dtype), size_of(variant.type_of(variant.weight)));
    k.signature().requirements.push_back(
        {symbol("width") * element <= max_size, "on AMD GPUs, a row must be under 2 GiB"});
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
// rows with the usual number of elements per thread mostly fit in 64 registers. Wider ones get no
// limit: they need about 64, so that limit could force a spill, and a higher one would halve the
// occupancy.
void limit_registers(ptx::Builder& k, const Variant& variant, Share share) {
  const bool is_usual = variant.cluster_blocks == 1 && variant.coverage != Coverage::two_passes &&
                        variant.accesses * variant.access_elements() <= share.usual;
  const bool has_halved_weight = size_of(variant.type_of(variant.weight)) < size_of(variant.dtype);
  if (variant.alignment() < widest_access || share.holds_two_rows || has_halved_weight) {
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
  if (!is_amd && Target(device.target).sm() < kernel.least_sm) {
    refuse(kernel.name, fmt::format("it needs sm_{} or later, but the target is {}",
                                    kernel.least_sm, device.target));
  }
  require_float(kernel, "the type", problem.dtype);
  require_float(kernel, "'weight'", problem.weight.dtype.value_or(f32));
  require_float(kernel, "'bias'", problem.bias.dtype.value_or(f32));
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

RowProblem problem_of(const RowKernel& kernel, const KernelCall& call) {
  const Tensor& first = call.tensors.front();
  const bool is_nested = first.shape.size() == nested_row_dimensions + 1;
  if (!is_nested) {
    require_matrix(kernel.name, kernel.tensors.front().name, first);
  }
  RowProblem problem = {.rows = std::accumulate(first.shape.begin(), first.shape.end() - 1,
                                                std::int64_t{1}, std::multiplies()),
                        .width = first.shape[first.shape.size() - 1],
                        .dtype = first.dtype,
                        .weight = {!call.has("no_weight")},
                        .bias = {!call.has("no_bias")},
                        .has_nested_rows = is_nested};
  auto tensor = call.tensors.begin();
  for (std::size_t i = 0; i + kernel.unaligned_outputs < kernel.tensors.size(); ++i) {
    if (RowVector* vector = vector_of(problem, kernel.tensors[i])) {
      if (!vector->is_present) {
        continue;
      }
      vector->dtype = tensor->dtype;
    }
    problem.alignment = std::min(problem.alignment, row_alignment(*tensor++, first.dtype));
  }
  // A tensor that is not even aligned to its element size is reported by the signature check.
  problem.alignment = std::max(problem.alignment, size_of(first.dtype));
  return problem;
}

void launch(const RowKernel& kernel, const Stream& stream, std::initializer_list<Tensor> tensors,
            std::initializer_list<Number> scalars, const RowOptions& options) {
  const Device& device = stream.device();
  const Variant variant =
      chosen_variant(kernel, device.info(), problem_of(kernel, {tensors}), options);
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

TensorDescription one_row(std::string name) {
  return {std::move(name), Direction::input, {symbol("width")}};
}

TensorDescription gradient_of(const std::string& vector) {
  return {.name = "d" + vector,
          .direction = Direction::output,
          .shape = {symbol("width")},
          .like = vector};
}

KernelDescription describe(const RowKernel& kernel, std::string summary, std::string in_list) {
  return {.name = kernel.name,
          .summary = std::move(summary),
          .tensors = kernel.tensors,
          .scalars = kernel.scalars,
          .options = options_of(kernel),
          .takes_nested_rows = true,
          .plan =
              [&kernel](const DeviceInfo& device, const KernelCall& call) {
                return plan(kernel, device, problem_of(kernel, call));
              },
          .choices =
              [&kernel](const DeviceInfo& device, const KernelCall& call) {
                return choices(kernel, device, problem_of(kernel, call));
              },
          .presets = {{.summary = std::move(in_list),
                       .sizes = {"rows", "width"},
                       .large = {bf16, {4096, 4096}}}}};
}

}  // namespace warpsmith::kernels::rows
