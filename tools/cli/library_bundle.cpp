#include "library_bundle.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "bench/method/catalog.hpp"
#include "common.hpp"
#include "named_kernels.hpp"
#include "warpsmith/runtime/formula.hpp"

namespace warpsmith::cli {
namespace {

// The condition that the signature's size symbols have the values that these tensors give them.
Expr has_sizes_of(const std::vector<Tensor>& tensors, const Signature& signature) {
  std::vector<std::string> unused = size_symbols(signature);
  std::optional<Expr> condition;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const std::vector<Expr>& shape = signature.tensors.at(i).shape;
    for (std::size_t d = 0; d < std::min(shape.size(), tensors[i].shape.size()); ++d) {
      if (std::erase(unused, to_string(shape[d])) > 0) {
        const Expr is_equal = shape[d] == tensors[i].shape[d];
        condition = condition ? *condition && is_equal : is_equal;
      }
    }
  }
  return condition.value_or(1);
}

std::vector<Choice> best_choices(const PresetKernel& kernel, const KernelProblem& problem,
                                 const CompileOptions& options) {
  const DeviceInfo device = {.target = options.target};
  if (!kernel.has_choices()) {
    return {{"default", kernel.plan(device, problem)}};
  }
  std::vector<Choice> choices = kernel.choices(device, problem).list;
  choices.resize(std::min(choices.size(), options.choices));
  return choices;
}

// Of a shape that is given twice, the last mention counts.
std::vector<KernelProblem> problems_to_bundle(const PresetKernel& kernel,
                                              const CompileOptions& options) {
  std::vector<KernelProblem> problems;
  for (const std::string& shape :
       options.shapes.empty() ? std::vector<std::string>{""} : options.shapes) {
    const KernelProblem problem = apply({options.problem.dtype, shape}, kernel, kernel.large);
    std::erase_if(problems, [&](const KernelProblem& one) { return one.shape == problem.shape; });
    problems.push_back(problem);
  }
  return problems;
}

}  // namespace

Bundle library_bundle(const CompileOptions& options) {
  if (options.shapes.size() <= 1 && options.choices == 1) {
    const std::string shape = options.shapes.empty() ? "" : options.shapes[0];
    return Bundle(build_kernel(options.source, options.target, {options.problem.dtype, shape}));
  }
  const PresetKernel& kernel = find_kernel(options.source);
  const std::vector<KernelProblem> problems = problems_to_bundle(kernel, options);
  std::vector<BundleVariant> variants;
  for (const KernelProblem& problem : problems) {
    const std::string prefix = problems.size() > 1 ? bench::to_string(problem.shape) + ":" : "";
    for (const Choice& choice : best_choices(kernel, problem, options)) {
      if (!choice.plan.note.empty()) {
        note(choice.plan.note);
      }
      BundleVariant variant = {prefix + choice.config, Bundle(choice.plan.build())};
      // The variants of the last shape also serve every other shape that they accept.
      if (&problem != &problems.back()) {
        variant.condition = has_sizes_of(kernel.tensors(problem), variant.bundle.signature());
      }
      variants.push_back(std::move(variant));
    }
  }
  return Bundle::of_variants(kernel.name, std::move(variants));
}

}  // namespace warpsmith::cli
