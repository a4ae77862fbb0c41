#include <algorithm>
#include <filesystem>
#include <functional>
#include <memory>

#include <fmt/core.h>

#include "bench/output/report_files.hpp"
#include "common.hpp"
#include "named_kernels.hpp"
#include "own_kernels.hpp"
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

TuningOptions limits_of(const TuneOptions& options, std::size_t usual_candidates) {
  TuningOptions limits;
  limits.seconds = options.seconds.value_or(limits.seconds);
  limits.candidates =
      options.most_candidates.value_or(options.seconds ? limits.candidates : usual_candidates);
  // If a candidate hangs or faults, the last of these lines names it.
  limits.announce = [](const std::string& config) {
    print_error("  trying " + config);
  };
  return limits;
}

// Prints the trials, fastest first. Returns whether all gave correct results.
bool print_trials(const bench::TunedProblem& tuned) {
  std::vector<Trial> trials = tuned.trials;
  std::ranges::stable_sort(trials, {}, &Trial::microseconds);
  bool is_right = true;
  for (const auto& [config, mismatch, microseconds] : trials) {
    if (mismatch) {
      fmt::print("  {:>13}  {}: {}\n", "WRONG", config, *mismatch);
      is_right = false;
      continue;
    }
    const bool is_default = config == tuned.trials[0].config;
    const bool is_winner = config == tuned.trials[*tuned.winner].config;
    fmt::print("  {:>10.1f} us  {}{}{}\n", microseconds, config, is_default ? " (default)" : "",
               is_winner ? " (stored)" : "");
  }
  fmt::print("  {} of {} tried\n", trials.size(), tuned.choices);
  return is_right;
}

void save(const bench::Report& report, const TuneOptions& options, Progress progress) {
  Tuning winners;
  bool has_winner = false;
  for (const bench::TunedProblem& tuned : report.tuned) {
    tuned.store_in(winners, report.device.value());
    has_winner = has_winner || tuned.winner;
  }
  if (has_winner && is_due(options.path, progress)) {
    winners.add_to(options.path);
  }
  if (is_due(options.json_path, progress)) {
    write_file(options.json_path, bench::to_json(report));
  }
}

// Returns nothing if the problem has one variant on this GPU.
using ProblemTuner = std::function<std::optional<bench::TunedProblem>(const Stream&, std::size_t)>;

int tune_each(const std::vector<bench::Job>& jobs, const ProblemTuner& tune_job,
              const TuneOptions& options) {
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
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    fmt::print("{}\n", to_string(*jobs[i].kernel, jobs[i].problem));
    const std::optional<bench::TunedProblem> tuned = tune_job(stream, i);
    if (!tuned) {
      fmt::print("  nothing to tune: on this GPU it has one variant\n");
      continue;
    }
    report.tuned.push_back(*tuned);
    is_right = print_trials(*tuned) && is_right;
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

int tune_library_kernel(const TuneOptions& options) {
  const bench::Benchmark& kernel = bench::find_benchmark(find_kernel(options.kernel).name);
  require_no_bundle_options(options.bundle);
  if (!kernel.has_choices()) {
    fail_usage(
        fmt::format("'{}' has nothing to tune: its variant follows from its sizes", kernel.name));
  }
  std::vector<bench::Job> jobs;
  for (const bench::Problem& problem : problems_of(options, kernel)) {
    jobs.push_back({&kernel, problem});
  }
  const auto tune_job = [&](const Stream& stream,
                            std::size_t i) -> std::optional<bench::TunedProblem> {
    if (count_choices(stream.device().info(), kernel, jobs[i].problem) == 1) {
      return std::nullopt;
    }
    return bench::tune(stream, kernel, jobs[i].problem, limits_of(options, default_candidates));
  };
  return tune_each(jobs, tune_job, options);
}

// A bundle's variants are in no order of promise, so by default all of them are tried.
int tune_bundle(const TuneOptions& options) {
  if (names_cases(options.kernel)) {
    fail_usage("a launch case has nothing to tune; tune takes a bundle of variants");
  }
  std::vector<std::string> inputs = fill_files(options.bundle);
  inputs.push_back(options.kernel);
  require_separate_files(inputs, {options.path, options.json_path});
  const Bundle bundle = read_own_bundle(options.kernel, options.bundle, options.problem.dtype);
  if (bundle.variants().empty()) {
    fail_usage(fmt::format("'{}' has nothing to tune: it has no variants", options.kernel));
  }
  std::vector<std::unique_ptr<bench::OwnBundle>> kernels;
  std::vector<bench::Job> jobs;
  for (const std::string& shape :
       options.shapes.empty() ? std::vector<std::string>{""} : options.shapes) {
    kernels.push_back(with_problem(bundle, options.bundle, {options.problem.dtype, shape}, false));
    jobs.push_back(kernels.back()->job());
  }
  const auto tune_job = [&](const Stream& stream, std::size_t i) {
    return kernels[i]->tune(stream, limits_of(options, bundle.variants().size()));
  };
  return tune_each(jobs, tune_job, options);
}

}  // namespace

int tune(const TuneOptions& options) {
  return names_a_file(options.kernel) ? tune_bundle(options) : tune_library_kernel(options);
}

}  // namespace warpsmith::cli
