// Builds each library kernel, runs it on the best device that there is, and checks the result.
#include <cstdio>
#include <exception>
#include <string>

#include <fmt/core.h>

#include "bench/method/report.hpp"

namespace {

using namespace warpsmith;

Device best_device() {
  const bench::Benchmark& first = bench::catalog().front();
  for (const char* kind : {"cuda", "hip"}) {
    std::optional<std::string> reason;
    try {
      Device gpu = Device::open(kind);
      reason = why_not_on(gpu.info(), first, first.large);
      if (!reason) {
        return gpu;
      }
    } catch (const Unavailable& error) {
      reason = error.diagnostic().message;
    }
    fmt::print("No {} GPU to use: {}.\n", kind, *reason);
  }
  return Device::cpu();
}

int verify_on_the_cpu(const Stream& stream) {
  for (const bench::Benchmark& kernel : bench::catalog()) {
    kernel.workload(stream, kernel.small)->verify();
    fmt::print("{}: verified against a float64 reference\n", to_string(kernel, kernel.small));
  }
  fmt::print("Speed is measured only on a GPU.\n");
  return 0;
}

// Tunes the job over its most promising choices. Returns whether all of them gave correct results.
bool tune(const Stream& stream, bench::Job& job) {
  const bench::Benchmark& kernel = *job.kernel;
  if (count_choices(stream.device().info(), kernel, job.problem) == 1) {
    return true;
  }
  const bench::TunedProblem tuned =
      bench::tune(stream, kernel, job.problem, {.candidates = 6, .seconds = 5});
  bool is_right = true;
  for (const Trial& trial : tuned.trials) {
    if (trial.mismatch) {
      fmt::print("{} {} is WRONG: {}\n", kernel.name, trial.config, *trial.mismatch);
      is_right = false;
    }
  }
  if (tuned.winner) {
    job.choice = kernel.choices(stream.device().info(), job.problem).list.at(*tuned.winner);
    fmt::print("Tuned {}: {} is the best of {}\n", to_string(kernel, job.problem),
               job.choice->config, tuned.trials.size());
  }
  return is_right;
}

int time_on_a_gpu(const Stream& stream, bool is_small) {
  const DeviceInfo& gpu = stream.device().info();
  bench::Report report = bench::report_for(gpu);
  bool is_right = true;
  for (const bench::Benchmark& kernel : bench::catalog()) {
    bench::Job job = {&kernel, is_small ? kernel.small : kernel.large};
    if (const std::optional<std::string> reason = why_not_on(gpu, kernel, job.problem)) {
      report.skipped.push_back({job, *reason});
      continue;
    }
    if (kernel.leads) {
      is_right = tune(stream, job) && is_right;
    }
    report.results.push_back(bench::measure(stream, job));
    is_right = is_right && !report.results.back().mismatch;
  }
  fmt::print("{}{}", bench::results_table(report),
             is_right ? "Each result was verified against a float64 reference.\n" : "");
  return is_right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const bool is_small = argc == 2 && std::string_view(argv[1]) == "--small";
  if (argc > 1 && !is_small) {
    std::fputs("usage: warpsmith-demo [--small]\n", stderr);
    return 2;
  }
  try {
    const Device device = best_device();
    fmt::print("Device: {} ({})\n", to_string(device.info().id), device.info().name);
    const Stream stream = device.create_stream();
    const bool is_gpu = device.info().id.kind != DeviceKind::cpu;
    const int status = is_gpu ? time_on_a_gpu(stream, is_small) : verify_on_the_cpu(stream);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw Unavailable("cannot write to standard output");
    }
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return dynamic_cast<const Unavailable*>(&error) != nullptr ? 2 : 1;
  }
}
