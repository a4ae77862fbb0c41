// The user's program, before it starts.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sanitize/report/settings.hpp"
#include "warpsmith/support/target.hpp"

namespace warpsmith::sanitize {

class UserProgram {
 public:
  /// Looks the name up as a shell would. Throws `Unavailable` if there is no such program.
  explicit UserProgram(const std::string& name);

  const std::filesystem::path& path() const { return path_; }

  /// The target that the program's own device code needs, if `usual` cannot run it.
  std::optional<Target> needed_target(Target usual) const;

  /// This process's environment, changed so that the program loads the libraries in `substitutes`
  /// and they get these settings.
  std::vector<std::string> environment(const std::filesystem::path& substitutes,
                                       const Settings& settings) const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<void> mapping_;
  std::string_view bytes_;  // Empty if the file cannot be read.
};

}  // namespace warpsmith::sanitize
