#include <fmt/core.h>

#include "common/candidates.hpp"
#include "gemm/variant.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"

namespace warpsmith::kernels {
namespace {

// Stored files hold this text, so a change to it needs a new version.
TuningKey key_of(const GemmProblem& problem, const Epilogue& epilogue) {
  std::string key =
      fmt::format("{}x{}x{} {} to {} {}{}", problem.m, problem.n, problem.k,
                  to_string(problem.dtype), to_string(gemms::out_dtype_of(problem)),
                  problem.a_major == Major::k ? 'k' : 'm', problem.b_major == Major::k ? 'k' : 'n');
  key += problem.batches ? fmt::format(" batches {}", *problem.batches) : "";
  key += problem.fast_accumulation && size_of(problem.dtype) == 1 ? " fast" : "";
  return {problem.has_block_scales ? "gemm_fp8_blockwise" : "gemm",
          key + (gemms::has_gate(epilogue) ? " gated" : "")};
}

GemmConfig config_named(const std::string& name) {
  static const std::map<std::string, GemmConfig> configs = [] {
    std::map<std::string, GemmConfig> by_name;
    for (const auto* listed : {&gemms::wgmma_configs(), &gemms::tcgen05_configs()}) {
      for (const GemmConfig& config : with_serial_twins(*listed)) {
        by_name[to_string(config)] = config;
      }
    }
    return by_name;
  }();
  const auto found = configs.find(name);
  if (found == configs.end()) {
    throw Error(FindingKind::tuning,
                fmt::format("the tuning names '{}', which is no GEMM configuration", name));
  }
  return found->second;
}

}  // namespace

// The stored configuration may not apply: the same sizes at an unaligned address use another
// kernel.
std::optional<GemmConfig> gemms::tuned_config(const Tuning& tuning, const DeviceInfo& device,
                                              const GemmProblem& problem,
                                              const Epilogue& epilogue) {
  const std::optional<std::string> name = tuning.find(device, key_of(problem, epilogue));
  if (!name) {
    return std::nullopt;
  }
  const GemmConfig config = config_named(*name);
  return is_candidate(device, problem, epilogue, config) ? std::optional(config) : std::nullopt;
}

Choices gemm_choices(const DeviceInfo& device, const GemmProblem& problem,
                     const Epilogue& epilogue) {
  const auto plan = [&](const GemmConfig& config) {
    return plan_gemm(device, problem, epilogue, config);
  };
  Choices choices =
      choices_from(key_of(problem, epilogue), gemm_candidates(device, problem, epilogue), plan);
  if (choices.list.empty()) {
    choices.list.push_back({"default", plan_gemm(device, problem, epilogue)});
  }
  return choices;
}

std::optional<GemmConfig> GemmTuning::find(const DeviceInfo& device, const GemmProblem& problem,
                                           const Epilogue& epilogue) const {
  return gemms::tuned_config(*this, device, problem, epilogue);
}

void GemmTuning::set(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
                     const GemmConfig& config) {
  plan_gemm(device, problem, epilogue, config);  // Throws if the configuration is not valid here.
  set(device, key_of(problem, epilogue), to_string(config));
}

}  // namespace warpsmith::kernels
