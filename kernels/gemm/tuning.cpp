#include <fstream>
#include <random>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "variant.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"

namespace warpsmith::kernels {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

[[noreturn]] void fail(const std::filesystem::path& path, std::string message) {
  throw Error(Diagnostic{"tuning", std::move(message), path.string()});
}

// Stored files hold this text, so a change to it needs a new version.
std::string key_of(const GemmProblem& problem, const Epilogue& epilogue) {
  std::string key =
      fmt::format("{}x{}x{} {} to {} {}{}", problem.m, problem.n, problem.k,
                  to_string(problem.dtype), to_string(gemms::out_dtype_of(problem)),
                  problem.a_major == Major::k ? 'k' : 'm', problem.b_major == Major::k ? 'k' : 'n');
  key += problem.batches ? fmt::format(" batches {}", *problem.batches) : "";
  key += problem.fast_accumulation && size_of(problem.dtype) == 1 ? " fast" : "";
  return key + (gemms::has_gate(epilogue) ? " gated" : "");
}

int positive(const Json& entry, const char* key) {
  const Json& value = entry.at(key);
  if (!value.is_number_unsigned() || value < 1 || value > 256) {
    throw std::invalid_argument(
        fmt::format("\"{}\" must be an integer from 1 to 256, but is {}", key, value.dump()));
  }
  return value;
}

}  // namespace

GemmTuning GemmTuning::read(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) {
    throw Unavailable(fmt::format("cannot read the tuning file '{}'", path.string()));
  }
  GemmTuning tuning;
  try {
    const Json json = Json::parse(file);
    if (json.at("version") != format_version) {
      throw std::invalid_argument(fmt::format("it has format version {}, and this release reads {}",
                                              json.at("version").dump(), format_version));
    }
    for (const Json& entry : json.at("gemm").get<std::vector<Json>>()) {
      tuning.choices_[{entry.at("device"), entry.at("problem")}] = {
          positive(entry, "tile_m"), positive(entry, "tile_n"), positive(entry, "multicast"),
          positive(entry, "splits"), entry.at("swapped")};
    }
  } catch (const std::exception& error) {
    fail(path, fmt::format("this is no tuning file that can be used: {}", error.what()));
  }
  return tuning;
}

void GemmTuning::write(const std::filesystem::path& path) const {
  Json json = {{"version", format_version}, {"gemm", Json::array()}};
  for (const auto& [key, config] : choices_) {
    json["gemm"].push_back({{"device", key.first},
                            {"problem", key.second},
                            {"tile_m", config.tile_m},
                            {"tile_n", config.tile_n},
                            {"multicast", config.multicast},
                            {"splits", config.splits},
                            {"swapped", config.is_swapped}});
  }
  const std::filesystem::path draft =
      fmt::format("{}.{:x}.part", path.string(), std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << json.dump(2) << '\n';
  file.close();
  std::error_code error;
  if (file) {
    std::filesystem::rename(draft, path, error);
  }
  if (!file || error) {
    std::filesystem::remove(draft, error);
    throw Unavailable(fmt::format("cannot write the tuning file '{}'", path.string()));
  }
}

// The same sizes at an odd address are another kernel's work.
std::optional<GemmConfig> GemmTuning::find(const DeviceInfo& device, const GemmProblem& problem,
                                           const Epilogue& epilogue) const {
  const auto found = choices_.find({device.name, key_of(problem, epilogue)});
  if (found == choices_.end() || gemm_candidates(device, problem, epilogue).empty()) {
    return std::nullopt;
  }
  return found->second;
}

void GemmTuning::set(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
                     const GemmConfig& config) {
  plan_gemm(device, problem, epilogue, config);  // Throws unless it serves.
  choices_[{device.name, key_of(problem, epilogue)}] = config;
}

}  // namespace warpsmith::kernels
