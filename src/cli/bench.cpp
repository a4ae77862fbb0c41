#include <algorithm>
#include <cstdio>
#include <optional>

#include <fmt/core.h>

#include "bench/report.hpp"
#include "cli/common.hpp"
#include "support/text.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"

namespace warpsmith::cli {
namespace {

using bench::LibraryKernel;
using kernels::GemmTuning;

struct Job {
  const LibraryKernel* kernel;
  bench::Problem problem;
};

// With no name given, a shape picks the first kernel that has its rank.
std::vector<const LibraryKernel*> chosen_kernels(const BenchOptions& options, bool is_amd) {
  std::vector<const LibraryKernel*> kernels;
  kernels.reserve(options.kernels.size());
  for (const std::string& name : options.kernels) {
    kernels.push_back(&find_kernel(name));
  }
  if (!kernels.empty()) {
    return kernels;
  }
  const std::string& shape = options.problem.shape;
  const std::string& dtype = options.problem.dtype;
  for (const LibraryKernel& kernel : bench::catalog()) {
    const bool is_first_of_rank =
        kernels.empty() && split(shape, 'x').size() == kernel.large.shape.size();
    const bool takes_type =
        dtype.empty() || (size_of(kernel.large.dtype) == 1) == dtype.starts_with('e');
    if (takes_type && (kernel.has_amdgcn || !is_amd) && (shape.empty() || is_first_of_rank)) {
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
                           const BenchOptions& options, const DeviceInfo& device) {
  const GemmTuning tuning =
      options.tuning_path.empty() ? GemmTuning() : GemmTuning::read(options.tuning_path);
  std::vector<Job> jobs;
  for (const LibraryKernel* kernel : kernels) {
    for (const bench::Problem& problem :
         options.problem.shape.empty() ? kernel->suite : std::vector{kernel->large}) {
      jobs.push_back({kernel, apply(options.problem, *kernel, problem)});
      if (kernel->gemm_task != nullptr) {
        const bench::GemmTask task = kernel->gemm_task(jobs.back().problem);
        jobs.back().problem.config = tuning.find(device, task.problem, task.epilogue);
      }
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

bench::LaunchCost measure_launches(const Device& gpu) {
  const bench::LaunchCost cost = bench::measure_launch_cost(gpu);
  fmt::print(
      "  launch: {:.2f} us bare, {:.2f} us checked ({:.2f} times), {:.2f} us with its plan\n",
      cost.bare, cost.checked, cost.checked / cost.bare, cost.planned);
  return cost;
}

std::optional<Device> find_gpu(const std::string& name, std::string& why_none) {
  if (name.starts_with("cpu")) {
    fail_usage("bench times kernels on a GPU, so --device is cuda or hip");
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

}  // namespace

int benchmark(const BenchOptions& options) {
  std::string why_no_gpu;
  const std::optional<Device> gpu = find_gpu(options.device, why_no_gpu);
  const bool is_amd = gpu && gpu->info().id.kind == DeviceKind::hip;
  if (is_amd && options.launch_only) {
    throw Unavailable("--launch compares with the CUDA driver, and this is a HIP device");
  }
  if (!gpu && !options.svg_path.empty()) {
    throw Unavailable("--svg draws what a GPU has measured, and there is none: " + why_no_gpu);
  }
  const auto kernels =
      options.launch_only ? std::vector<const LibraryKernel*>() : chosen_kernels(options, is_amd);
  const std::vector<Job> jobs = plan_jobs(kernels, options, gpu ? gpu->info() : DeviceInfo());

  bench::Report report;
  fmt::print("Host\n");
  for (const LibraryKernel* kernel : kernels) {
    report.builds.push_back({kernel, bench::measure_build(*kernel)});
    fmt::print("  build, check and emit {}: {:.0f} us\n", kernel->name,
               report.builds.back().microseconds);
  }
  if (options.kernels.empty() && options.problem.shape.empty() && !options.launch_only) {
    report.front_end = measure_parser();
    report.cpu_device = measure_cpu_device();
  }
  if (gpu && !is_amd && options.problem.shape.empty()) {
    report.launch = measure_launches(*gpu);
  } else if (options.launch_only) {
    throw Unavailable("--launch times launches on a GPU, and there is none: " + why_no_gpu);
  }
  if (gpu) {
    report.device = gpu->info().name;
    report.results = measure_jobs(*gpu, jobs);
    fmt::print("\n{}\n{}", gpu->info().name,
               jobs.empty() ? "" : bench::results_table(report.results));
  } else {
    fmt::print("\nNo GPU, so no kernel was timed: {}.\n", why_no_gpu);
  }
  if (!options.json_path.empty()) {
    write_file(options.json_path, bench::to_json(report));
  }
  if (!options.svg_path.empty()) {
    write_file(options.svg_path, bench::to_svg(report));
  }
  const auto is_wrong = [](const bench::Result& result) {
    return result.mismatch.has_value();
  };
  return std::ranges::any_of(report.results, is_wrong) ? exit_input_at_fault : exit_good;
}

}  // namespace warpsmith::cli
