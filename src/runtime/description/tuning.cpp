#include "warpsmith/runtime/tuning.hpp"

#include <algorithm>
#include <utility>

#include "runtime/description/tuned_plans.hpp"

namespace warpsmith {

std::optional<std::string> Tuning::find(const DeviceInfo& device, const TuningKey& key) const {
  const std::string* config = find(device.name, key.kernel, key.problem);
  return config == nullptr ? std::nullopt : std::optional(*config);
}

const std::string* Tuning::find(std::string_view device, std::string_view kernel,
                                std::string_view problem) const {
  const auto found = configs_.find(std::tuple(device, kernel, problem));
  return found == configs_.end() ? nullptr : &found->second;
}

void Tuning::set(const DeviceInfo& device, const TuningKey& key, std::string config) {
  configs_[{device.name, key.kernel, key.problem}] = std::move(config);
  plans_ = std::make_shared<TunedPlans>();
}

const Choice& Tuning::pick(const DeviceInfo& device, const Choices& choices) const {
  const std::string config = find(device, choices.key).value_or("");
  const auto stored = std::ranges::find(choices.list, config, &Choice::config);
  return stored == choices.list.end() ? choices.list.at(0) : *stored;
}

}  // namespace warpsmith
