#include "common.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "input.hpp"
#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

bench::Shape parse_shape(const std::string& text, const bench::LibraryKernel& kernel) {
  bench::Shape shape;
  bool is_valid = true;
  for (const std::string_view part : split(text, 'x')) {
    shape.push_back(parse_number<std::int64_t>(part).value_or(0));
    is_valid = is_valid && shape.back() > 0;
  }
  if (!is_valid || shape.size() != kernel.large.shape.size()) {
    fail_usage(fmt::format("--shape for {} is {} with sizes of 1 or more, such as {}, not '{}'",
                           kernel.name, kernel.shape_names, bench::to_string(kernel.large.shape),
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

void fail_usage(std::string message) {
  throw Error(FindingKind::usage, std::move(message));
}

void print_error(const std::string& line) {
  std::fflush(stdout);
  const std::string text = line + "\n";
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void note(const std::string& message) {
  print_error("warpsmith: note: " + message);
}

int report(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return report(Error(FindingKind::limit, "there is not enough memory for this input"));
  }
  const auto* own = dynamic_cast<const Error*>(&error);
  if (own == nullptr) {
    print_error(fmt::format("warpsmith: error: {}", error.what()));
    return exit_usage_or_unavailable;
  }
  const Diagnostic& diagnostic = own->diagnostic();
  print_error(fmt::format("{}{}", diagnostic.file.empty() ? "warpsmith: " : "", error.what()));
  const bool is_unavailable = own->category() == Category::unavailable;
  return is_unavailable ? exit_usage_or_unavailable : exit_input_at_fault;
}

void require_separate_files(const std::vector<std::string>& inputs,
                            const std::vector<std::string>& outputs) {
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    const auto is_output = [&](const std::string& path) {
      return !path.empty() && is_same_file(*output, path);
    };
    if (const auto input = std::ranges::find_if(inputs, is_output); input != inputs.end()) {
      fail_usage(fmt::format("the output '{}' would replace its input '{}'", *output, *input));
    }
    if (const auto other = std::find_if(outputs.begin(), output, is_output); other != output) {
      fail_usage(fmt::format("the outputs '{}' and '{}' are the same file", *other, *output));
    }
  }
}

bool is_due(const std::string& output, Progress progress) {
  return !output.empty() && (progress == Progress::complete || !is_stream(output));
}

const bench::LibraryKernel& find_kernel(const std::string& name) {
  std::vector<std::string> names;
  for (const bench::LibraryKernel& kernel : bench::catalog()) {
    if (kernel.name == name) {
      return kernel;
    }
    names.emplace_back(kernel.name);
  }
  fail_usage(fmt::format("there is no kernel '{}'; use {}", name, one_of(names)));
}

bench::Problem apply(const ProblemOptions& options, const bench::LibraryKernel& kernel,
                     bench::Problem problem) {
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

std::optional<Device> find_gpu(const std::string& name, std::string& why_none) {
  if (name.starts_with("cpu")) {
    fail_usage("kernels are timed on a GPU, so --device is cuda or hip");
  }
  if (!name.empty()) {
    return Device::open(name);
  }
  for (const char* kind : {"cuda", "hip"}) {
    try {
      return Device::open(kind);
    } catch (const Unavailable& error) {
      why_none += (why_none.empty() ? "" : "; ") + error.diagnostic().message;
    }
  }
  return std::nullopt;
}

void require_target(const std::string& target) {
  try {
    if (is_amdgcn_target(target)) {
      const amdgcn::ModuleBuilder known(target);
    } else {
      ptx::Target(target).name();
    }
  } catch (const Error& error) {
    fail_usage(error.diagnostic().message);
  }
}

Program build_kernel(const std::string& name, const std::string& target,
                     const ProblemOptions& problem) {
  const bench::LibraryKernel& kernel = find_kernel(name);
  require_target(target);
  const Plan plan = kernel.plan({.target = target}, apply(problem, kernel, kernel.large));
  if (!plan.note.empty()) {
    note(plan.note);
  }
  return plan.build();
}

void Tally::fail(const std::exception& error) {
  ++failed_;
  status_ = std::max(status_, report(error));
}

int Tally::finish() const {
  fmt::print("{} passed, {} failed\n", passed_, failed_);
  return status_;
}

}  // namespace warpsmith::cli
