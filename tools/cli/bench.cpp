#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>

#include <fmt/core.h>

#include "bench/host/build_time.hpp"
#include "bench/output/report_files.hpp"
#include "cases.hpp"
#include "common.hpp"
#include "named_kernels.hpp"
#include "own_kernels.hpp"
#include "warpsmith/runtime/launch_case.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

using bench::Benchmark;
using bench::Job;

// With no name given, a shape picks the first kernel that has its rank.
std::vector<const Benchmark*> chosen_kernels(const BenchOptions& options) {
  std::vector<const Benchmark*> kernels;
  kernels.reserve(options.kernels.size());
  for (const std::string& name : options.kernels) {
    kernels.push_back(&bench::find_benchmark(find_kernel(name).name));
  }
  if (!kernels.empty()) {
    return kernels;
  }
  const std::string& shape = options.problem.shape;
  const std::string& dtype = options.problem.dtype;
  for (const Benchmark& kernel : bench::catalog()) {
    const bool is_first_of_rank =
        kernels.empty() &&
        split(shape, contains(shape, '=') ? ',' : 'x').size() == kernel.large.shape.size();
    const bool takes_type =
        dtype.empty() || (size_of(kernel.large.dtype) == 1) == dtype.starts_with('e');
    if (takes_type && (shape.empty() || is_first_of_rank)) {
      kernels.push_back(&kernel);
    }
  }
  if (kernels.empty()) {
    fail_usage(fmt::format("no kernel takes the shape '{}'", shape));
  }
  return kernels;
}

std::vector<bench::Problem> problems_of(const Benchmark& kernel, const BenchOptions& options) {
  if (!options.problem.shape.empty() || options.is_small) {
    return {options.is_small ? kernel.small : kernel.large};
  }
  std::vector<bench::Problem> problems = kernel.suite;
  for (const bench::ProblemSet& set : kernel.beside_suite) {
    problems.insert(problems.end(), set.problems.begin(), set.problems.end());
  }
  return problems;
}

// Plans every job first, so that an invalid problem costs no GPU time. A job that only this GPU
// cannot run is skipped, unless the user asked for it by name.
std::vector<Job> plan_jobs(const std::vector<const Benchmark*>& kernels,
                           const BenchOptions& options, const Tuning& tuning,
                           bench::Report& report) {
  const DeviceInfo device = report.device.value_or(DeviceInfo());
  std::vector<Job> jobs;
  for (const Benchmark* kernel : kernels) {
    for (const bench::Problem& problem : problems_of(*kernel, options)) {
      Job job = {kernel, apply(options.problem, *kernel, problem)};
      if (const std::optional<std::string> reason = why_not_on(device, *kernel, job.problem)) {
        if (!options.kernels.empty() && !options.list_only) {
          throw Error(FindingKind::argument, *reason);
        }
        report.skipped.push_back({job, *reason});
        continue;
      }
      if (!options.tuning_path.empty() && kernel->has_choices()) {
        const Choices choices = kernel->choices(device, job.problem);
        job.choice = tuning.pick(device, choices);
      }
      jobs.push_back(job);
    }
  }
  return jobs;
}

using OwnKernels = std::vector<std::unique_ptr<const bench::OwnKernel>>;

void add_cases(const std::string& path, const BenchOptions& options, OwnKernels& kernels) {
  const auto stop = [](const Unavailable& error) {
    throw error;
  };
  for (const std::filesystem::path& found : cases_at(path, stop)) {
    kernels.push_back(std::make_unique<bench::OwnCase>(found));
    for (const std::filesystem::path& file : launch_case_files(found)) {
      require_separate_files({file.string()}, {options.json_path, options.svg_path});
    }
  }
}

// Reads every file first, so that a faulty one costs no GPU time.
OwnKernels read_own_kernels(const std::vector<std::string>& paths, const BenchOptions& options) {
  if (std::ranges::all_of(paths, names_cases)) {
    require_no_bundle_options(options.bundle);
    const bool has_problem = !options.problem.shape.empty() || !options.problem.dtype.empty();
    if (has_problem && !paths.empty() && options.kernels.empty()) {
      fail_usage("a launch case brings its own inputs, so --dtype and --shape do not apply");
    }
  }
  if (!paths.empty() && options.list_only) {
    fail_usage("--list lists the problems of library kernels, and takes no file");
  }
  OwnKernels kernels;
  for (const std::string& path : paths) {
    if (names_cases(path)) {
      add_cases(path, options, kernels);
    } else {
      const Bundle bundle = read_own_bundle(path, options.bundle, options.problem.dtype);
      kernels.push_back(with_problem(bundle, options.bundle, options.problem, options.is_small));
    }
  }
  return kernels;
}

void save(const bench::Report& report, const BenchOptions& options, Progress progress) {
  if (is_due(options.json_path, progress)) {
    write_file(options.json_path, bench::to_json(report));
  }
  if (is_due(options.svg_path, progress)) {
    write_file(options.svg_path, bench::to_svg(report));
  }
}

void measure_jobs(const Device& gpu, const OwnKernels& own, const std::vector<Job>& jobs,
                  const Tuning& tuning, const BenchOptions& options, bench::Report& report) {
  const Stream stream = gpu.create_stream();
  const auto run_job = [&](const Job& job, const std::function<bench::Result()>& measure) {
    print_error(fmt::format("[{}/{}] {}", report.results.size() + 1, own.size() + jobs.size(),
                            to_string(*job.kernel, job.problem)));
    report.results.push_back(measure());
    save(report, options, Progress::partial);
  };
  for (const auto& kernel : own) {
    run_job(kernel->job(), [&] { return kernel->measure(stream, &tuning); });
  }
  for (const Job& job : jobs) {
    run_job(job, [&] { return bench::measure(stream, job); });
  }
}

std::vector<bench::FrontEndResult> measure_parser() {
  std::vector<bench::FrontEndResult> results;
  for (const Language language : {Language::ptx, Language::amdgcn}) {
    for (const std::size_t megabytes : {10, 100}) {
      std::fflush(stdout);
      results.push_back(bench::measure_front_end(language, megabytes * 1000 * 1000));
      fmt::print("  parse and emit {} MB of {}: {:.0f} MB/s, peak memory {:.1f} times the input\n",
                 megabytes, language == Language::ptx ? "PTX" : "AMDGCN",
                 results.back().megabytes_per_second, results.back().peak_memory_ratio);
    }
  }
  return results;
}

std::vector<bench::CpuDeviceResult> measure_cpu_device() {
  std::fflush(stdout);
  const Benchmark& gemm = bench::find_benchmark("gemm");
  const Benchmark& add = bench::find_benchmark("vector_add");
  const std::vector results = {measure_on_cpu_device(gemm, {bf16, {512, 512, 512}}),
                               measure_on_cpu_device(gemm, {bf16, {1024, 1024, 1024}}),
                               measure_on_cpu_device(add, {f32, {1'000'000}}),
                               measure_on_cpu_device(add, {f32, {8'000'000}})};
  for (const bench::CpuDeviceResult& result : results) {
    fmt::print(
        "  CPU device, {} {}: {:.2f} s ({:.2f} s on one thread), its own memory {:.1f} "
        "times the buffers\n",
        result.kernel, bench::to_string(result.shape), result.seconds, result.seconds_on_one_thread,
        result.shadow_ratio);
  }
  return results;
}

bench::LaunchCost measure_launches(const Device& gpu) {
  const bench::LaunchCost cost = bench::measure_launch_cost(gpu);
  fmt::print(
      "  launch: {:.2f} us bare, {:.2f} us checked ({:.2f} times), {:.2f} us with its plan\n",
      cost.bare, cost.checked, cost.checked / cost.bare, cost.planned);
  return cost;
}

void measure_host(const std::vector<const Benchmark*>& kernels, const BenchOptions& options,
                  bench::Report& report) {
  fmt::print("Host\n");
  for (const Benchmark* kernel : kernels) {
    report.builds.push_back({kernel, bench::measure_build(*kernel)});
    fmt::print("  build, check and emit {}: {:.0f} us\n", kernel->name,
               report.builds.back().microseconds);
  }
  if (options.kernels.empty() && options.problem.shape.empty() && !options.launch_only &&
      !options.is_small) {
    report.front_end = measure_parser();
    report.cpu_device = measure_cpu_device();
  }
}

void print_list(const bench::Report& report) {
  fmt::print("{}\n", describe_machine(report));
  for (const Job& job : report.planned) {
    fmt::print("{:<8} {}\n", set_of(*job.kernel, job.problem.shape),
               to_string(*job.kernel, job.problem));
  }
  fmt::print("{}", results_table(report));
}

bool is_amd_gpu(const std::optional<Device>& gpu) {
  return gpu && gpu->info().id.kind == DeviceKind::hip;
}

void require_gpu_for(const BenchOptions& options, const std::optional<Device>& gpu,
                     const std::string& why_no_gpu) {
  if (is_amd_gpu(gpu) && options.launch_only) {
    throw Unavailable("--launch compares with the CUDA driver, and this is a HIP device");
  }
  if (!gpu && options.launch_only) {
    throw Unavailable("--launch times launches on a GPU, and there is none: " + why_no_gpu);
  }
  if (!gpu && !options.svg_path.empty()) {
    throw Unavailable("--svg draws what a GPU has measured, and there is none: " + why_no_gpu);
  }
}

// `options.kernels` has only the library's.
int benchmark_all(const std::vector<std::string>& paths, const BenchOptions& options) {
  std::vector<std::string> inputs = fill_files(options.bundle);
  inputs.insert(inputs.end(), paths.begin(), paths.end());
  inputs.push_back(options.tuning_path);
  require_separate_files(inputs, {options.json_path, options.svg_path});
  const OwnKernels own = read_own_kernels(paths, options);
  std::string why_no_gpu;
  const std::optional<Device> gpu = find_gpu(options.device, why_no_gpu);
  require_gpu_for(options, gpu, why_no_gpu);
  bench::Report report = gpu ? bench::report_for(gpu->info()) : bench::Report();
  const bool is_only_own = !paths.empty() && options.kernels.empty();
  const auto kernels = options.launch_only || is_only_own ? std::vector<const Benchmark*>()
                                                          : chosen_kernels(options);
  const Tuning tuning = options.tuning_path.empty() ? Tuning() : Tuning::read(options.tuning_path);
  const std::vector<Job> jobs = plan_jobs(kernels, options, tuning, report);
  if (options.list_only) {
    report.planned = jobs;
    print_list(report);
  } else if (!is_only_own) {
    measure_host(kernels, options, report);
  }
  if (!gpu) {
    fmt::print("\nNo GPU, so no kernel was timed: {}.\n", why_no_gpu);
  } else if (!options.list_only) {
    const bool can_launch = !is_amd_gpu(gpu) && (options.launch_only || !jobs.empty());
    if (can_launch && options.problem.shape.empty() && !options.is_small) {
      report.launch = measure_launches(*gpu);
    }
    measure_jobs(*gpu, own, jobs, tuning, options, report);
    fmt::print("\n{}\n{}", describe_machine(report), results_table(report));
  }
  save(report, options, Progress::complete);
  const auto is_wrong = [](const bench::Result& result) {
    return result.mismatch.has_value();
  };
  return std::ranges::any_of(report.results, is_wrong) ? exit_input_at_fault : exit_good;
}

}  // namespace

int benchmark(const BenchOptions& options) {
  std::vector<std::string> paths;
  BenchOptions library = options;
  library.kernels.clear();
  std::ranges::partition_copy(options.kernels, std::back_inserter(paths),
                              std::back_inserter(library.kernels), names_a_file);
  return benchmark_all(paths, library);
}

}  // namespace warpsmith::cli
