#include <algorithm>
#include <cstdio>
#include <optional>

#include <fmt/core.h>

#include "bench/report.hpp"
#include "cli/common.hpp"
#include "support/text.hpp"

namespace warpsmith::cli {
namespace {

using bench::LibraryKernel;

struct Job {
  const LibraryKernel* kernel;
  bench::Problem problem;
};

// With no name given, a shape picks the kernels that have its rank.
std::vector<const LibraryKernel*> chosen_kernels(const BenchOptions& options) {
  std::vector<const LibraryKernel*> kernels;
  kernels.reserve(options.kernels.size());
  for (const std::string& name : options.kernels) {
    kernels.push_back(&find_kernel(name));
  }
  if (!kernels.empty()) {
    return kernels;
  }
  const std::string& shape = options.problem.shape;
  for (const LibraryKernel& kernel : bench::catalog()) {
    if (shape.empty() || split(shape, 'x').size() == kernel.large.shape.size()) {
      kernels.push_back(&kernel);
    }
  }
  if (kernels.empty()) {
    fail_usage(fmt::format("no kernel takes the shape '{}'", shape));
  }
  return kernels;
}

// Each is planned here, so that a problem which is refused costs no time on the GPU.
std::vector<Job> plan_jobs(const std::vector<const LibraryKernel*>& kernels,
                           const ProblemOptions& options, const DeviceInfo& device) {
  std::vector<Job> jobs;
  for (const LibraryKernel* kernel : kernels) {
    for (const bench::Problem& problem :
         options.shape.empty() ? kernel->suite : std::vector{kernel->large}) {
      jobs.push_back({kernel, apply(options, *kernel, problem)});
      kernel->plan(device, jobs.back().problem);
    }
  }
  return jobs;
}

std::vector<bench::Result> measure_jobs(const Device& gpu, const std::vector<Job>& jobs) {
  const Stream stream = gpu.create_stream();
  std::vector<bench::Result> results;
  for (const Job& job : jobs) {
    std::fflush(stdout);
    fmt::print(stderr, "[{}/{}] {} {} {}\n", results.size() + 1, jobs.size(), job.kernel->name,
               to_string(job.problem.dtype), bench::to_string(job.problem.shape));
    results.push_back(bench::measure(stream, *job.kernel, job.problem));
  }
  return results;
}

std::vector<bench::FrontEndResult> measure_parser() {
  std::vector<bench::FrontEndResult> results;
  for (const std::size_t megabytes : {10, 100}) {
    std::fflush(stdout);
    results.push_back(bench::measure_front_end(megabytes * 1000 * 1000));
    fmt::print("  parse and emit {} MB: {:.0f} MB/s, peak memory {:.1f} times the input\n",
               megabytes, results.back().megabytes_per_second, results.back().peak_memory_ratio);
  }
  return results;
}

std::vector<bench::CpuDeviceResult> measure_cpu_device() {
  std::fflush(stdout);
  const std::vector results = {bench::gemm_on_cpu_device(512), bench::gemm_on_cpu_device(1024),
                               bench::vector_add_on_cpu_device(1'000'000),
                               bench::vector_add_on_cpu_device(8'000'000)};
  for (const bench::CpuDeviceResult& result : results) {
    fmt::print("  CPU device, {} {}: {:.2f} s, its own memory {:.1f} times the buffers\n",
               result.kernel, bench::to_string(result.shape), result.seconds, result.shadow_ratio);
  }
  return results;
}

}  // namespace

int benchmark(const BenchOptions& options) {
  std::optional<Device> gpu;
  std::string why_no_gpu;
  try {
    gpu = Device::cuda();
  } catch (const Unavailable& error) {
    why_no_gpu = error.diagnostic().message;
  }
  const std::vector<const LibraryKernel*> kernels = chosen_kernels(options);
  const std::vector<Job> jobs =
      plan_jobs(kernels, options.problem, gpu ? gpu->info() : DeviceInfo());

  bench::Report report;
  fmt::print("Host\n");
  for (const LibraryKernel* kernel : kernels) {
    report.builds.push_back({kernel, bench::measure_build(*kernel)});
    fmt::print("  build, check and emit {}: {:.0f} us\n", kernel->name,
               report.builds.back().microseconds);
  }
  if (options.kernels.empty() && options.problem.shape.empty()) {
    report.front_end = measure_parser();
    report.cpu_device = measure_cpu_device();
  }
  if (gpu) {
    report.device = gpu->info().name;
    report.results = measure_jobs(*gpu, jobs);
    fmt::print("\n{}\n{}", gpu->info().name, bench::results_table(report.results));
  } else {
    fmt::print("\nNo GPU, so no kernel was timed: {}.\n", why_no_gpu);
  }
  if (!options.json_path.empty()) {
    write_file(options.json_path, bench::to_json(report));
  }
  const auto is_wrong = [](const bench::Result& result) {
    return result.mismatch.has_value();
  };
  return std::ranges::any_of(report.results, is_wrong) ? exit_input_at_fault : exit_good;
}

}  // namespace warpsmith::cli
