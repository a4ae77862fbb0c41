#include "named_kernels.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <numeric>

#include <fmt/core.h>

#include "bench/method/catalog.hpp"
#include "common.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

// Such as "ROWSxWIDTH".
std::string shape_names(const PresetKernel& kernel) {
  std::vector<std::string> names = kernel.sizes;
  for (std::string& name : names) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  }
  return join(names, "x");
}

bench::Shape parse_shape(const std::string& text, const PresetKernel& kernel) {
  bench::Shape shape;
  bool is_valid = true;
  for (const std::string_view part : split(text, 'x')) {
    shape.push_back(parse_number<std::int64_t>(part).value_or(0));
    is_valid = is_valid && shape.back() > 0;
  }
  if (!is_valid || shape.size() != kernel.large.shape.size()) {
    fail_usage(fmt::format("--shape for {} is {} with sizes of 1 or more, such as {}, not '{}'",
                           kernel.name, shape_names(kernel), bench::to_string(kernel.large.shape),
                           text));
  }
  // Counts of elements and of operations are 64-bit integers.
  if (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>()) > 0x1p62) {
    throw Error(FindingKind::limit,
                fmt::format("the sizes of {} multiply to more than 2^62", text));
  }
  return shape;
}

}  // namespace

bool names_a_file(const std::string& source) {
  const bool is_kernel =
      std::ranges::count(kernels::library_presets(), source, &PresetKernel::name) > 0;
  return source == "-" || source.find_first_of("./") != std::string::npos ||
         (!is_kernel && std::filesystem::exists(source));
}

void require_no_problem(const ProblemOptions& problem) {
  if (!problem.dtype.empty() || !problem.shape.empty()) {
    fail_usage("--dtype and --shape choose a library kernel's variant, and do not apply to a file");
  }
}

const PresetKernel& find_kernel(const std::string& name) {
  std::vector<std::string> names;
  for (const PresetKernel& kernel : kernels::library_presets()) {
    if (kernel.name == name) {
      return kernel;
    }
    names.push_back(kernel.name);
  }
  fail_usage(fmt::format("there is no kernel '{}'; use {}", name, one_of(names)));
}

KernelProblem apply(const ProblemOptions& options, const PresetKernel& kernel,
                    KernelProblem problem) {
  if (!options.dtype.empty()) {
    const std::optional<Type> dtype = element_type_named(options.dtype);
    if (!dtype) {
      fail_usage(
          fmt::format("--dtype is a type such as f32, f16 or bf16, not '{}'", options.dtype));
    }
    problem.dtype = *dtype;
  }
  if (!options.shape.empty()) {
    problem.shape = parse_shape(options.shape, kernel);
  }
  return problem;
}

Program build_kernel(const std::string& name, const std::string& target,
                     const ProblemOptions& problem) {
  const PresetKernel& kernel = find_kernel(name);
  require_target(target);
  const Plan plan = kernel.plan({.target = target}, apply(problem, kernel, kernel.large));
  if (!plan.note.empty()) {
    note(plan.note);
  }
  return plan.build();
}

}  // namespace warpsmith::cli
