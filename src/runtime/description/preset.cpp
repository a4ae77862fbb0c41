#include "warpsmith/runtime/preset.hpp"

#include <fmt/core.h>

#include "runtime/description/parts.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

void require_problem(const PresetKernel& kernel, const KernelProblem& problem) {
  if (problem.shape.size() != kernel.sizes.size()) {
    refuse_call(kernel.name, fmt::format("a problem has the sizes {}, but this one has {}",
                                         join(kernel.sizes, ", "), problem.shape.size()));
  }
  if (!kernel.dtypes.empty() && !contains(kernel.dtypes, problem.dtype)) {
    std::vector<std::string> names;
    names.reserve(kernel.dtypes.size());
    for (const Type dtype : kernel.dtypes) {
      names.emplace_back(to_string(dtype));
    }
    refuse_call(kernel.name, fmt::format("the type must be {}, but is {}", one_of(names),
                                         to_string(problem.dtype)));
  }
}

}  // namespace

std::vector<Tensor> PresetKernel::tensors(const KernelProblem& problem) const {
  require_problem(*this, problem);
  SymbolValues symbols = option_symbols(*description, {.tensors = {}, .options = options});
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    symbols[sizes[i]] = problem.shape[i];
  }
  for (const auto& [symbol, value] : other_sizes) {
    symbols.insert_or_assign(symbol, evaluate(value, symbols));
  }
  std::vector<Tensor> all;
  for (const TensorDescription* described : description->tensors_with(options)) {
    all.push_back(shaped_tensor(*description, *described, problem.dtype, symbols));
  }
  return all;
}

std::vector<Number> PresetKernel::scalars(const KernelProblem& problem) const {
  const std::vector<Tensor> shaped = tensors(problem);
  std::vector<Number> all;
  for (const ScalarDescription* described : description->scalars_with(options)) {
    all.push_back(default_of(*described, shaped).value_or(1));
  }
  return all;
}

Plan PresetKernel::plan(const DeviceInfo& device, const KernelProblem& problem) const {
  if (!description->plan) {
    refuse_call(name, "its description has no plan");
  }
  return description->plan(device, {tensors(problem), scalars(problem), options});
}

Choices PresetKernel::choices(const DeviceInfo& device, const KernelProblem& problem) const {
  if (!has_choices()) {
    refuse_call(name, "it has nothing to tune");
  }
  return description->choices(device, {tensors(problem), scalars(problem), options});
}

std::vector<PresetKernel> presets_of(const KernelDescription& description) {
  std::vector<PresetKernel> kernels;
  for (const KernelPreset& preset : description.presets) {
    PresetKernel& kernel = kernels.emplace_back(PresetKernel{preset, &description});
    if (kernel.name.empty()) {
      kernel.name = description.name;
    }
    if (kernel.summary.empty()) {
      kernel.summary = description.summary.substr(0, description.summary.find('\n'));
    }
  }
  return kernels;
}

}  // namespace warpsmith
