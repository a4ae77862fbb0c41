#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "warpsmith/runtime/tuning.hpp"

namespace warpsmith {

/// The tuning that a host has chosen, which any thread may replace at any time. A launch holds
/// on to the one that it started with. It is null at first.
class CurrentTuning {
 public:
  std::shared_ptr<const Tuning> get() const {
    const std::scoped_lock lock(mutex_);
    return tuning_;
  }

  /// Reads the file, or with no path goes back to null. If reading throws, nothing changes.
  void use(const std::optional<std::filesystem::path>& path) {
    auto tuning = path ? std::make_shared<const Tuning>(Tuning::read(*path)) : nullptr;
    const std::scoped_lock lock(mutex_);
    tuning_ = std::move(tuning);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Tuning> tuning_;
};

}  // namespace warpsmith
