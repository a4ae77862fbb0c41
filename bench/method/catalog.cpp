#include "bench/method/catalog.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "bench/references/references.hpp"
#include "warpsmith/kernels/library.hpp"

namespace warpsmith::bench {
namespace {

Benchmark joined(std::string_view name, Reference reference) {
  const std::span presets = kernels::library_presets();
  const auto preset = std::ranges::find(presets, name, &PresetKernel::name);
  if (preset == presets.end()) {
    throw Error(FindingKind::argument,
                fmt::format("bench/references has reference_for_{}, but no kernel of the library "
                            "has a preset of that name",
                            name));
  }
  if (reference.suite.empty()) {
    reference.suite = {preset->large};
  }
  return {*preset, std::move(reference)};
}

}  // namespace

std::unique_ptr<Workload> Benchmark::workload(const Stream& stream, const Problem& problem) const {
  // The plan comes first, so that a problem is refused before its inputs are made.
  const LoadedPlan loaded(stream.device(), plan(stream.device().info(), problem));
  std::unique_ptr<Workload> made = new_workload(stream, *this, problem);
  made->use(loaded);
  return made;
}

std::vector<Contenders> buffer_sets(const DeviceInfo& device, Workload& workload) {
  std::vector<Contenders> sets(count_buffer_sets(device, workload.bytes()));
  std::ranges::generate(sets, [&] { return workload.new_buffer_set(); });
  return sets;
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const std::int64_t size : shape) {
    text += (text.empty() ? "" : "x") + std::to_string(size);
  }
  return text;
}

std::string to_string(const Benchmark& kernel, const Problem& problem) {
  if (problem.shape.empty()) {
    return kernel.name;
  }
  return fmt::format("{} {} {}", kernel.name, to_string(problem.dtype), to_string(problem.shape));
}

std::string_view set_of(const Benchmark& kernel, const Shape& shape) {
  for (const ProblemSet& set : kernel.beside_suite) {
    if (std::ranges::find(set.problems, shape, &Problem::shape) != set.problems.end()) {
      return set.name;
    }
  }
  return suite_name;
}

std::size_t count_choices(const DeviceInfo& device, const Benchmark& kernel,
                          const Problem& problem) {
  return kernel.has_choices() ? kernel.choices(device, problem).list.size() : 1;
}

std::optional<std::string> why_not_on(const DeviceInfo& device, const Benchmark& kernel,
                                      const Problem& problem) {
  try {
    kernel.plan(device, problem);
    return std::nullopt;
  } catch (const Error& error) {
    kernel.plan({}, problem);
    return error.diagnostic().message;
  }
}

std::span<const Benchmark> catalog() {
  static const std::vector all = [] {
#define WARPSMITH_JOIN(name) joined(#name, reference_for_##name()),
    std::vector benchmarks = {WARPSMITH_EACH_REFERENCE(WARPSMITH_JOIN)};
#undef WARPSMITH_JOIN
    std::ranges::stable_partition(benchmarks, &Benchmark::leads);
    return benchmarks;
  }();
  return all;
}

const Benchmark& find_benchmark(std::string_view name) {
  const std::span all = catalog();
  const auto found = std::ranges::find(all, name, &Benchmark::name);
  if (found == all.end()) {
    throw Error(FindingKind::usage,
                fmt::format("'{}' has no reference in bench/references to verify it", name));
  }
  return *found;
}

}  // namespace warpsmith::bench
