#include "rows/plan.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "common/candidates.hpp"
#include "common/common.hpp"
#include "common/gfx_parts.hpp"

namespace warpsmith::kernels::rows {
namespace {

Requirement in_whole_accesses(const Expr& elements, const Variant& variant) {
  return {elements % (variant.alignment() / size_of(variant.dtype)) == 0,
          fmt::format("this variant moves {} bytes at a time", variant.alignment())};
}

std::vector<std::string> input_matrices(const RowKernel& kernel) {
  std::vector<std::string> names;
  for (const Operand& operand : kernel.operands) {
    if (operand.role == Role::input) {
      names.push_back(operand.name);
    }
  }
  return names;
}

void add_operand(Signature& signature, const RowKernel& kernel, const Operand& operand,
                 const Variant& variant) {
  const Expr width = symbol("width");
  signature.parameters.emplace_back(pass::Pointer{operand.name});
  if (operand.role == Role::vector) {
    signature.tensors.push_back(
        {operand.name, Direction::input, variant.dtype, {width}, {}, variant.alignment()});
    return;
  }
  const bool is_output = operand.role == Role::output;
  const Expr stride = symbol(operand.name + "_stride");
  signature.tensors.push_back({.name = operand.name,
                               .direction = is_output ? Direction::output : Direction::input,
                               .dtype = variant.dtype,
                               .shape = {symbol("rows"), width},
                               .strides = {stride, 1},
                               .alignment = variant.alignment()});
  signature.parameters.emplace_back(pass::Value{s64, stride * size_of(variant.dtype)});
  signature.requirements.push_back(in_whole_accesses(stride, variant));
  if (is_output) {
    signature.requirements.push_back(
        {stride >= width, fmt::format("the rows of {} must not overlap", operand.name)});
    signature.tensors.back().may_be = input_matrices(kernel);
  }
}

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
  Signature signature = signature_of(kernel, variant);
  signature.dependent = false;
  signature.requirements.push_back({symbol("width") * size_of(variant.dtype) <= max_size,
                                    "on AMD GPUs, a row must be under 2 GiB"});
  return gfx::build_program(
      kernel.name, target, std::move(signature),
      [&](amdgcn::Builder& k, Signature& own) { kernel.build_gfx(k, own, variant); });
}

Variant variant_of(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem,
                   const Config& config) {
  if (is_gfx(device.target)) {
    return choose_gfx_variant(problem);
  }
  Variant variant =
      choose_variant(problem, kernel.share, ptx::Target(device.target), config.team_threads);
  variant.dependent_launch = config.dependent_launch;
  return variant;
}

// With no stated limit, ptxas spills a little, or uses one load before it issues the next, to fit
// one more block. The usual share of a block's aligned rows fits in 64 registers. Wider aligned
// rows need about as many, so that limit could force a spill, and a higher one would halve the
// blocks.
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
    if (is_gfx(target)) {
      return build_gfx_program(kernel, variant, target);
    }
    const auto body = [&](ptx::Builder& k) {
      limit_registers(k, variant, kernel.share);
      kernel.build(k, variant);
    };
    return build_program(kernel.name, ptx::Target(target), signature_of(kernel, variant), body);
  };
  return {fmt::format("{}.{}.{}", kernel.name, to_string(variant), device.target), build};
}

}  // namespace

std::string to_string(const Config& config) {
  return fmt::format("{}threads{}", config.team_threads, config.dependent_launch ? "" : ".serial");
}

Variant checked_variant(const RowKernel& kernel, const DeviceInfo& device,
                        const RowProblem& problem) {
  const bool is_amd = is_gfx(device.target);
  if (is_amd && kernel.build_gfx == nullptr) {
    refuse(kernel.name, "it has no AMDGCN form, but the target is " + device.target);
  }
  if (!is_amd && ptx::Target(device.target).sm() < 80) {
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
                : choose_variant(problem, kernel.share, ptx::Target(device.target));
}

Signature signature_of(const RowKernel& kernel, const Variant& variant) {
  const Expr rows = symbol("rows");
  const Expr width = symbol("width");
  const bool is_resident = variant.coverage == Coverage::resident;
  const Expr row_blocks = variant.coverage == Coverage::split
                              ? ceil_div(width, variant.chunk_elements())
                              : Expr(variant.cluster_blocks);
  Signature signature = {
      .scalars = kernel.scalars,
      .requirements = {in_whole_accesses(width, variant),
                       {rows <= max_size, "the row count must be below 2^31"},
                       {width <= (is_resident ? variant.most_resident_width() : max_size),
                        "this variant was planned for narrower rows"}},
      .parameters = {pass::Value{u32, rows}, pass::Value{u32, width}},
      .grid = {select(width > 0, ceil_div(rows, variant.block_rows()) * row_blocks, 0), 1, 1},
      .block = {static_cast<std::uint32_t>(variant.block_threads())},
      .cluster = {static_cast<std::uint32_t>(variant.cluster_blocks)},
      .dependent = variant.dependent_launch};
  for (const Operand& operand : kernel.operands) {
    add_operand(signature, kernel, operand, variant);
  }
  for (const ScalarSpec& scalar : kernel.scalars) {
    signature.parameters.emplace_back(pass::Scalar{scalar.name});
  }
  return signature;
}

Program build_program(const std::string& name, ptx::Target target, Signature signature,
                      const ptx::ModuleBuilder::Body& body) {
  signature.dependent = signature.dependent && target.sm() >= 90;
  ptx::ModuleBuilder module(target.name());
  module.kernel(name, [&](ptx::Builder& k) {
    k.reqntid(signature.block);
    if (signature.cluster.volume() > 1) {
      k.reqnctapercluster(signature.cluster);
    }
    body(k);
    k << ptx::ret();
  });
  return {ptx::emit(module.ir()), name, std::move(signature)};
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

// Beside the default team, those of twice and of half its threads, if they cover a row in the same
// way. A kernel that sums over rows keeps its team, for which its workspace is sized.
std::vector<Config> candidates(const RowKernel& kernel, const DeviceInfo& device,
                               const RowProblem& problem) {
  const Variant usual = checked_variant(kernel, device, problem);
  std::vector<Config> configs = {{usual.team_threads()}};
  if (is_gfx(device.target)) {
    return configs;
  }
  for (const int threads : {2 * usual.team_threads(), usual.team_threads() / 2}) {
    if (kernel.share.sums_over_rows || threads < warp_size) {
      continue;
    }
    const Variant other = variant_of(kernel, device, problem, {threads});
    if (other.team_threads() == threads && threads <= other.row_accesses(problem.width) &&
        other.coverage == usual.coverage) {
      configs.push_back({threads});
    }
  }
  if (ptx::Target(device.target).sm() >= 90) {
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

RowProblem problem_of(const RowKernel& kernel, std::initializer_list<Tensor> tensors) {
  const Tensor& first = *tensors.begin();
  require_matrix(kernel.name, kernel.operands.front().name, first);
  int alignment = widest_access;
  for (const Tensor& tensor : tensors) {
    alignment = std::min(alignment, row_alignment(tensor));
  }
  // A tensor that is not even aligned to its elements is left for the signature to name.
  return {first.shape[0], first.shape[1], first.dtype, std::max(alignment, size_of(first.dtype))};
}

void launch(const RowKernel& kernel, const Stream& stream, std::initializer_list<Tensor> tensors,
            std::initializer_list<Number> scalars, const RowOptions& options) {
  const Device& device = stream.device();
  const Variant variant =
      chosen_variant(kernel, device.info(), problem_of(kernel, tensors), options);
  device.load(plan_of(kernel, device.info(), variant)).launch(stream, tensors, scalars);
}

}  // namespace warpsmith::kernels::rows
