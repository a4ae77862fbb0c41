// A report as text.
#include "bench/method/report.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/core.h>

#include "bench/baselines/cublas.hpp"

namespace warpsmith::bench {
namespace {

std::string throughput(const Result& result) {
  if (result.flops > 0) {
    return fmt::format("{:.0f} TFLOP/s", result.flops / result.ours.rested / 1e6);
  }
  return fmt::format("{:.0f} GB/s", result.bytes / result.ours.rested / 1e3);
}

std::string comparison(const Result& result) {
  if (const std::optional<Timing>& baseline = result.baseline) {
    return fmt::format("{:>9.1f} {:>5.2f}x {:>9.2f}x", baseline->rested,
                       baseline->rested / result.ours.rested,
                       baseline->sustained / result.ours.sustained);
  }
  if (!result.why_no_baseline.empty()) {
    return "not available";
  }
  return result.baseline_name == no_baseline ? "" : "see bench/against_pytorch.py";
}

std::string row(const Result& result) {
  const std::string problem =
      fmt::format("{:<19} {:<5} {:<19}", result.kernel->name,
                  result.problem.shape.empty() ? "" : to_string(result.problem.dtype),
                  to_string(result.problem.shape));
  if (result.mismatch) {
    return fmt::format("{} WRONG, so not timed: {}\n", problem, *result.mismatch);
  }
  return fmt::format("{} {:>9.1f} {:>12}  {:<22} {}\n", problem, result.ours.rested,
                     throughput(result), result.baseline_name, comparison(result));
}

// Summarizes each set of a kernel's problems that has several results with a baseline.
std::string summaries(const std::vector<Result>& results) {
  std::map<std::string, std::vector<double>> speeds;
  for (const Result& result : results) {
    const std::string_view set = set_of(*result.kernel, result.problem.shape);
    const std::string name = set == suite_name ? std::string(result.kernel->name)
                                               : fmt::format("{}, {}", result.kernel->name, set);
    if (result.baseline) {
      speeds[name].push_back(result.baseline->rested / result.ours.rested);
    }
  }
  std::string text;
  for (const auto& [name, ratios] : speeds) {
    const double product = std::accumulate(ratios.begin(), ratios.end(), 1.0, std::multiplies<>());
    text += ratios.size() < 2
                ? ""
                : fmt::format("{}: geometric mean {:.3f}x, lowest {:.3f}x\n", name,
                              std::pow(product, 1.0 / static_cast<double>(ratios.size())),
                              std::ranges::min(ratios));
  }
  return text;
}

std::string remarks(const Report& report) {
  std::set<std::string> missing_baselines;
  for (const Result& result : report.results) {
    if (!result.why_no_baseline.empty()) {
      missing_baselines.insert(result.why_no_baseline);
    }
  }
  std::string text;
  for (const std::string& reason : missing_baselines) {
    text += fmt::format("No baseline: {}\n", reason);
  }
  for (const Result& result : report.results) {
    const std::string name = to_string(*result.kernel, result.problem);
    if (result.names_variant) {
      text += fmt::format("Variant of {}: {}\n", name, result.variant);
    }
    if (!result.mismatch && !result.why_not_verified.empty()) {
      text += fmt::format("Not verified: {} ({})\n", name, result.why_not_verified);
    }
  }
  for (const auto& [job, reason] : report.skipped) {
    text += fmt::format("Skipped {} ({})\n", to_string(*job.kernel, job.problem), reason);
  }
  return text;
}

}  // namespace

Report report_for(const DeviceInfo& gpu) {
  Report report;
  report.device = gpu;
  if (gpu.id.kind == DeviceKind::cuda) {
    report.cublas_version = cublas::version();
  }
  return report;
}

std::string describe_machine(const Report& report) {
  if (!report.device) {
    return "no GPU";
  }
  return fmt::format("{} ({}), driver for {}, {}", report.device->name, report.device->target,
                     report.device->driver,
                     report.cublas_version ? "cuBLAS " + *report.cublas_version : "no cuBLAS");
}

std::string results_table(const Report& report) {
  std::string table;
  if (!report.results.empty()) {
    table = fmt::format("{:<19} {:<5} {:<19} {:>9} {:>12}  {:<22} {:>9} {:>6} {:>10}\n", "kernel",
                        "type", "shape", "us", "rate", "baseline", "us", "speed", "sustained");
  }
  for (const Result& result : report.results) {
    table += row(result);
  }
  return table + summaries(report.results) + remarks(report);
}

}  // namespace warpsmith::bench
