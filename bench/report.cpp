#include "report.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace warpsmith::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

std::string throughput(const Result& result) {
  if (result.flops > 0) {
    return fmt::format("{:.0f} TFLOP/s", result.flops / result.ours.rested / 1e6);
  }
  return fmt::format("{:.0f} GB/s", result.bytes / result.ours.rested / 1e3);
}

Json result_json(const Result& result) {
  const auto timed = [&](double microseconds) {
    return result.mismatch ? Json() : Json(microseconds);
  };
  return {{"kernel", result.kernel->name},
          {"shape", result.problem.shape},
          {"dtype", to_string(result.problem.dtype)},
          {"variant", result.variant},
          {"bytes", result.bytes},
          {"time_us", timed(result.ours.rested)},
          {"baseline", result.baseline_name},
          {"baseline_us", result.baseline ? Json(result.baseline->rested) : Json()},
          {"sustained_us", timed(result.ours.sustained)},
          {"baseline_sustained_us", result.baseline ? Json(result.baseline->sustained) : Json()},
          {"verified", !result.mismatch}};
}

// For each kernel that has several results with a baseline.
std::string summaries(const std::vector<Result>& results) {
  std::map<std::string_view, std::vector<double>> speeds;
  for (const Result& result : results) {
    if (result.baseline) {
      speeds[result.kernel->name].push_back(result.baseline->rested / result.ours.rested);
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

}  // namespace

std::string results_table(const std::vector<Result>& results) {
  std::string table =
      fmt::format("{:<17} {:<5} {:<19} {:>9} {:>12}  {:<22} {:>9} {:>6} {:>10}\n", "kernel", "type",
                  "shape", "us", "rate", "baseline", "us", "speed", "sustained");
  for (const Result& result : results) {
    table += fmt::format("{:<17} {:<5} {:<19} ", result.kernel->name,
                         to_string(result.problem.dtype), to_string(result.problem.shape));
    if (result.mismatch) {
      table += fmt::format("WRONG, so not timed: {}\n", *result.mismatch);
      continue;
    }
    table += fmt::format("{:>9.1f} {:>12}  {:<22} ", result.ours.rested, throughput(result),
                         result.baseline_name);
    const std::optional<Timing>& baseline = result.baseline;
    const char* elsewhere =
        result.baseline_name == no_baseline ? "\n" : "see bench/against_pytorch.py\n";
    table += baseline ? fmt::format("{:>9.1f} {:>5.2f}x {:>9.2f}x\n", baseline->rested,
                                    baseline->rested / result.ours.rested,
                                    baseline->sustained / result.ours.sustained)
                      : elsewhere;
  }
  return table + summaries(results);
}

std::string to_json(const Report& report) {
  Json json = {
      {"version", format_version},   {"device", report.device ? Json(*report.device) : Json()},
      {"host", Json::array()},       {"front_end", Json::array()},
      {"cpu_device", Json::array()}, {"results", Json::array()}};
  for (const BuildTime& build : report.builds) {
    json["host"].push_back({{"kernel", build.kernel->name}, {"build_us", build.microseconds}});
  }
  for (const FrontEndResult& result : report.front_end) {
    json["front_end"].push_back({{"bytes", result.bytes},
                                 {"megabytes_per_second", result.megabytes_per_second},
                                 {"peak_memory_ratio", result.peak_memory_ratio}});
  }
  for (const CpuDeviceResult& result : report.cpu_device) {
    json["cpu_device"].push_back({{"kernel", result.kernel},
                                  {"shape", result.shape},
                                  {"seconds", result.seconds},
                                  {"shadow_ratio", result.shadow_ratio}});
  }
  if (report.launch) {
    json["launch"] = {{"bare_us", report.launch->bare},
                      {"checked_us", report.launch->checked},
                      {"planned_us", report.launch->planned}};
  }
  for (const Result& result : report.results) {
    json["results"].push_back(result_json(result));
  }
  return json.dump(2) + "\n";
}

}  // namespace warpsmith::bench
