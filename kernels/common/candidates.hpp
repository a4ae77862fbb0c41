// Converts between a kernel's typed configurations and the strings that a tuning file stores.
#pragma once

#include <vector>

#include "warpsmith/kernels/tuning.hpp"

namespace warpsmith::kernels {

/// The configurations, and then each of them again with no dependent launch.
template <class Config>
std::vector<Config> with_serial_twins(const std::vector<Config>& configs) {
  std::vector<Config> all = configs;
  for (Config config : configs) {
    config.dependent_launch = false;
    all.push_back(config);
  }
  return all;
}

template <class Config, class Planner>
Choices choices_from(const TuningKey& key, const std::vector<Config>& candidates,
                     const Planner& plan) {
  Choices choices = {key, {}};
  for (const Config& config : candidates) {
    choices.list.push_back({to_string(config), plan(config)});
  }
  return choices;
}

/// Like `Tuning::pick`, but returns the configuration without planning it.
template <class Config>
Config tuned_config(const Tuning& tuning, const DeviceInfo& device, const TuningKey& key,
                    const std::vector<Config>& candidates) {
  const std::optional<std::string> stored = tuning.find(device, key);
  for (const Config& config : candidates) {
    if (to_string(config) == stored) {
      return config;
    }
  }
  return candidates.front();
}

}  // namespace warpsmith::kernels
