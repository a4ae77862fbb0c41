#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "bench/output/report_files.hpp"
#include "common.hpp"
#include "named_kernels.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

constexpr std::size_t default_candidates = 12;

std::vector<bench::Problem> problems_of(const TuneOptions& options,
                                        const bench::Benchmark& kernel) {
  std::vector<bench::Problem> problems;
  for (const bench::Problem& problem :
       options.shapes.empty() ? kernel.suite : std::vector<bench::Problem>()) {
    problems.push_back(apply(options.problem, kernel, problem));
  }
  for (const std::string& shape : options.shapes) {
    problems.push_back(apply({options.problem.dtype, shape}, kernel, kernel.large));
  }
  return problems;
}

bench::TuningLimits limits_of(const TuneOptions& options) {
  bench::TuningLimits limits;
  limits.seconds = options.seconds.value_or(limits.seconds);
  limits.candidates =
      options.most_candidates.value_or(options.seconds ? limits.candidates : default_candidates);
  return limits;
}

// If a candidate hangs or faults, the last of these lines names it.
void announce(const Choice& choice) {
  print_error("  trying " + choice.config);
}

// Prints the trials, fastest first. Returns whether all gave correct results.
bool print_trials(const bench::Tuned& tuned) {
  std::vector<bench::Trial> trials = tuned.trials;
  std::ranges::stable_sort(trials, {}, &bench::Trial::microseconds);
  bool is_right = true;
  for (const auto& [choice, mismatch, microseconds] : trials) {
    if (mismatch) {
      fmt::print("  {:>13}  {}: {}\n", "WRONG", choice.config, *mismatch);
      is_right = false;
      continue;
    }
    const bool is_default = choice.config == tuned.trials[0].choice.config;
    const bool is_winner = choice.config == tuned.trials[*tuned.winner].choice.config;
    fmt::print("  {:>10.1f} us  {}{}{}\n", microseconds, choice.config,
               is_default ? " (default)" : "", is_winner ? " (stored)" : "");
  }
  fmt::print("  {} of {} tried\n", trials.size(), tuned.choices);
  return is_right;
}

void save(const bench::Report& report, const TuneOptions& options, Progress progress) {
  Tuning winners;
  bool has_winner = false;
  for (const bench::Tuned& tuned : report.tuned) {
    if (tuned.winner) {
      winners.set(report.device.value(), tuned.key, tuned.trials[*tuned.winner].choice.config);
      has_winner = true;
    }
  }
  if (has_winner && is_due(options.path, progress)) {
    winners.add_to(options.path);
  }
  if (is_due(options.json_path, progress)) {
    write_file(options.json_path, bench::to_json(report));
  }
}

}  // namespace

int tune(const TuneOptions& options) {
  const bench::Benchmark& kernel = bench::find_benchmark(find_kernel(options.kernel).name);
  if (!kernel.has_choices()) {
    fail_usage(
        fmt::format("'{}' has nothing to tune: its variant follows from its sizes", kernel.name));
  }
  const std::vector<bench::Problem> problems = problems_of(options, kernel);
  require_separate_files({options.path}, {options.json_path});
  if (std::filesystem::exists(options.path) && !is_stream(options.path)) {
    Tuning::read(options.path);  // A faulty file is refused before any time goes into tuning.
  }
  std::string why_no_gpu;
  const std::optional<Device> gpu = find_gpu(options.device, why_no_gpu);
  if (!gpu) {
    throw Unavailable("tune times kernels on a GPU, and there is none: " + why_no_gpu);
  }
  const Stream stream = gpu->create_stream();
  bench::Report report = bench::report_for(gpu->info());
  bool is_right = true;
  for (const bench::Problem& problem : problems) {
    fmt::print("{}\n", to_string(kernel, problem));
    if (count_choices(gpu->info(), kernel, problem) == 1) {
      fmt::print("  nothing to tune: on this GPU it has one variant\n");
      continue;
    }
    const bench::Tuned& tuned = report.tuned.emplace_back(
        bench::tune(stream, kernel, problem, limits_of(options), announce));
    is_right = print_trials(tuned) && is_right;
    save(report, options, Progress::partial);
  }
  save(report, options, Progress::complete);
  if (!is_right) {
    fmt::print("A choice that gave a wrong result is never stored.\n");
    return exit_input_at_fault;
  }
  if (!report.tuned.empty()) {
    fmt::print("The choices are in {}.\n", options.path);
  }
  return exit_good;
}

}  // namespace warpsmith::cli
