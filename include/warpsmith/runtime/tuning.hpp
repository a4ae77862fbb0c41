// The configurations that `warpsmith tune` has found fastest, by device, kernel and problem.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

/// The key under which a choice is stored. Tuning files hold these strings, so they must not
/// change.
struct TuningKey {
  std::string kernel;
  std::string problem;
};

/// One way to run a problem. All of a problem's choices take the same arguments.
struct Choice {
  std::string config;
  Plan plan;
};

struct Choices {
  TuningKey key;
  std::vector<Choice> list;  ///< The default, and then those most worth timing.
};

class TunedPlans;

class Tuning {
 public:
  /// Throws, with the reason, for a file that is missing, malformed or of a later version.
  static Tuning read(const std::filesystem::path& path);
  /// Replaces the file atomically, so that a failure leaves the old file intact.
  void write(const std::filesystem::path& path) const;
  /// Adds these choices to those in the file, if it exists. Many processes may do so at once.
  void add_to(const std::filesystem::path& path) const;

  std::optional<std::string> find(const DeviceInfo& device, const TuningKey& key) const;
  /// The same without allocating. The result is null, or lasts until the next `set`.
  const std::string* find(std::string_view device, std::string_view kernel,
                          std::string_view problem) const;
  void set(const DeviceInfo& device, const TuningKey& key, std::string config);

  /// The stored choice if it is on the list, and otherwise the default.
  const Choice& pick(const DeviceInfo& device, const Choices& choices) const;

 private:
  friend class TunedPlans;

  // By device name, kernel and problem.
  std::map<std::tuple<std::string, std::string, std::string>, std::string, std::less<>> configs_;
  std::shared_ptr<TunedPlans> plans_;  // Null while there is no choice.
};

}  // namespace warpsmith
