// The configurations that `warpsmith tune` has found fastest, by device and problem.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::kernels {

class GemmTuning {
 public:
  /// Throws, with the reason, for a file that is missing, malformed or of a later version.
  static GemmTuning read(const std::filesystem::path& path);
  /// Replaces the file in one step, so that a failure leaves the old one whole.
  void write(const std::filesystem::path& path) const;

  std::optional<GemmConfig> find(const DeviceInfo& device, const GemmProblem& problem,
                                 const Epilogue& epilogue = {}) const;
  void set(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue,
           const GemmConfig& config);

 private:
  std::map<std::pair<std::string, std::string>, GemmConfig> choices_;
};

}  // namespace warpsmith::kernels
