// A report in the format that docs/cli.md describes.
#include <nlohmann/json.hpp>

#include "bench/output/report_files.hpp"

namespace warpsmith::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// An entry that names a problem, and then has `more`.
Json entry(const Benchmark& kernel, const Problem& problem, const Json& more) {
  Json json = {{"kernel", kernel.name},
               {"shape", problem.shape},
               {"dtype", problem.shape.empty() ? Json() : Json(to_string(problem.dtype))},
               {"set", set_of(kernel, problem.shape)}};
  json.update(more);
  return json;
}

Json result_json(const Result& result) {
  const auto timed = [&](double microseconds) {
    return result.mismatch ? Json() : Json(microseconds);
  };
  const std::optional<Timing>& baseline = result.baseline;
  const std::string& missing = result.why_no_baseline;
  return entry(*result.kernel, result.problem,
               {{"variant", result.variant},
                {"bytes", result.bytes},
                {"time_us", timed(result.ours.rested)},
                {"baseline", result.baseline_name},
                {"baseline_us", baseline ? Json(baseline->rested) : Json()},
                {"sustained_us", timed(result.ours.sustained)},
                {"baseline_sustained_us", baseline ? Json(baseline->sustained) : Json()},
                {"verified", !result.mismatch && result.why_not_verified.empty()},
                {"mismatch", or_null(result.mismatch)},
                {"why_no_baseline", missing.empty() ? Json() : Json(missing)}});
}

Json tuned_json(const TunedProblem& tuned) {
  Json trials = Json::array();
  for (const Trial& trial : tuned.trials) {
    trials.push_back({{"config", trial.config},
                      {"time_us", trial.mismatch ? Json() : Json(trial.microseconds)},
                      {"mismatch", or_null(trial.mismatch)}});
  }
  return entry(*tuned.kernel, tuned.problem,
               {{"choices", tuned.choices}, {"winner", or_null(tuned.winner)}, {"trials", trials}});
}

void add_host_results(const Report& report, Json& json) {
  for (const BuildTime& build : report.builds) {
    json["host"].push_back({{"kernel", build.kernel->name}, {"build_us", build.microseconds}});
  }
  for (const FrontEndResult& result : report.front_end) {
    json["front_end"].push_back({{"language", result.language == Language::ptx ? "ptx" : "amdgcn"},
                                 {"bytes", result.bytes},
                                 {"megabytes_per_second", result.megabytes_per_second},
                                 {"peak_memory_ratio", result.peak_memory_ratio}});
  }
  for (const CpuDeviceResult& result : report.cpu_device) {
    json["cpu_device"].push_back({{"kernel", result.kernel},
                                  {"shape", result.shape},
                                  {"seconds", result.seconds},
                                  {"seconds_on_one_thread", result.seconds_on_one_thread},
                                  {"shadow_ratio", result.shadow_ratio}});
  }
  if (report.launch) {
    json["launch"] = {{"bare_us", report.launch->bare},
                      {"checked_us", report.launch->checked},
                      {"planned_us", report.launch->planned}};
  }
}

}  // namespace

std::string to_json(const Report& report) {
  const std::optional<DeviceInfo>& device = report.device;
  Json json = {{"version", format_version},
               {"device", device ? Json(device->name) : Json()},
               {"target", device ? Json(device->target) : Json()},
               {"driver", device ? Json(device->driver) : Json()},
               {"cache_bytes", device ? Json(device->cache_bytes) : Json()},
               {"cublas", or_null(report.cublas_version)}};
  for (const char* list : {"host", "front_end", "cpu_device", "results", "skipped"}) {
    json[list] = Json::array();
  }
  add_host_results(report, json);
  for (const Result& result : report.results) {
    json["results"].push_back(result_json(result));
  }
  for (const auto& [job, reason] : report.skipped) {
    json["skipped"].push_back(entry(*job.kernel, job.problem, {{"reason", reason}}));
  }
  for (const Job& job : report.planned) {
    const std::size_t choices =
        count_choices(device.value_or(DeviceInfo()), *job.kernel, job.problem);
    json["planned"].push_back(entry(*job.kernel, job.problem, {{"choices", choices}}));
  }
  for (const TunedProblem& tuned : report.tuned) {
    json["tuned"].push_back(tuned_json(tuned));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace warpsmith::bench
