#include "warpsmith/ptx/target.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "ptx/checker/spec.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

std::size_t index_of_target(std::string_view name, Location where) {
  const auto targets = spec::tables.targets;
  const auto found = std::ranges::find(targets, name, &spec::TargetInfo::name);
  if (found != targets.end()) {
    return static_cast<std::size_t>(found - targets.begin());
  }
  std::vector<std::string> names;
  for (const spec::TargetInfo& target : targets) {
    names.emplace_back(target.name);
  }
  throw Error(FindingKind::target,
              fmt::format("'{}' is not a PTX target; use {}", name, one_of(names)), where);
}

}  // namespace

std::string to_string(Version version) {
  return fmt::format("{}.{}", version.major, version.minor);
}

Target::Target(std::string_view name, Location where) : index_(index_of_target(name, where)) {}

std::string_view Target::name() const {
  return spec::tables.targets[index_].name;
}

int Target::sm() const {
  return spec::tables.targets[index_].sm;
}

Version Target::first_version() const {
  return spec::tables.targets[index_].first_version;
}

}  // namespace warpsmith::ptx
