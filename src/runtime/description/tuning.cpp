#include "warpsmith/runtime/tuning.hpp"

#include <algorithm>
#include <utility>

namespace warpsmith {

std::optional<std::string> Tuning::find(const DeviceInfo& device, const TuningKey& key) const {
  const auto found = configs_.find({device.name, key.kernel, key.problem});
  return found == configs_.end() ? std::nullopt : std::optional(found->second);
}

void Tuning::set(const DeviceInfo& device, const TuningKey& key, std::string config) {
  configs_[{device.name, key.kernel, key.problem}] = std::move(config);
}

const Choice& Tuning::pick(const DeviceInfo& device, const Choices& choices) const {
  const std::string config = find(device, choices.key).value_or("");
  const auto stored = std::ranges::find(choices.list, config, &Choice::config);
  return stored == choices.list.end() ? choices.list.at(0) : *stored;
}

}  // namespace warpsmith
