#include "warpsmith/support/target.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/target_table.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

const VendorRow& row_of(GpuVendor vendor) {
  return vendor_rows[static_cast<std::size_t>(vendor)];
}

Target require_target(GpuVendor vendor, std::string_view name, Location where) {
  const std::optional<Target> target = Target::find(name);
  if (!target || target->vendor() != vendor) {
    throw Error(FindingKind::target,
                fmt::format("'{}' is not {} target; use {}", name,
                            vendor == GpuVendor::amd ? "a supported AMDGCN" : "a PTX",
                            target_names(vendor)),
                where);
  }
  return *target;
}

Target require_any_target(std::string_view name, Location where) {
  if (const std::optional<Target> target = Target::find(name)) {
    return *target;
  }
  return require_target(vendor_of(name).value_or(GpuVendor::nvidia), name, where);
}

}  // namespace

std::string to_string(PtxVersion version) {
  return fmt::format("{}.{}", version.major, version.minor);
}

Target::Target(std::string_view name, Location where) : Target(require_any_target(name, where)) {}

Target::Target(GpuVendor vendor, std::string_view name, Location where)
    : Target(require_target(vendor, name, where)) {}

std::optional<Target> Target::find(std::string_view name) {
  // Every call of a library kernel looks up its device's target, several times.
  thread_local std::size_t last_found = 0;
  if (target_rows[last_found].name == name) {
    return Target(last_found);
  }
  if (vendor_of(name) == GpuVendor::amd) {
    cut(name, ":");
  }
  const auto row = std::ranges::find(target_rows, name, &TargetRow::name);
  if (row == target_rows.end()) {
    return std::nullopt;
  }
  last_found = static_cast<std::size_t>(row - target_rows.begin());
  return Target(last_found);
}

std::vector<Target> Target::all(GpuVendor vendor) {
  std::vector<Target> targets;
  for (std::size_t index = 0; index < target_rows.size(); ++index) {
    if (const Target target(index); target.vendor() == vendor) {
      targets.push_back(target);
    }
  }
  return targets;
}

std::string_view Target::name() const {
  return target_rows[index_].name;
}

GpuVendor Target::vendor() const {
  // Only a PTX target has a first version.
  return first_version().major == 0 ? GpuVendor::amd : GpuVendor::nvidia;
}

int Target::lanes() const {
  return row_of(vendor()).lanes;
}

const TargetLimits& Target::limits() const {
  return target_rows[index_].limits;
}

int Target::sm() const {
  std::string_view number = name();
  if (!remove_prefix(number, row_of(GpuVendor::nvidia).prefix)) {
    return 0;
  }
  return parse_number<int>(number.substr(0, number.find_first_of("af"))).value();
}

PtxVersion Target::first_version() const {
  return target_rows[index_].first_version;
}

bool Target::has_fnuz_floats() const {
  return target_rows[index_].has_fnuz_floats;
}

std::optional<GpuVendor> vendor_of(std::string_view target_name) {
  for (const VendorRow& row : vendor_rows) {
    if (target_name.starts_with(row.prefix)) {
      return row.vendor;
    }
  }
  return std::nullopt;
}

std::uint32_t greatest_limit(GpuVendor vendor, std::uint32_t TargetLimits::* limit) {
  std::uint32_t greatest = 0;
  for (const Target target : Target::all(vendor)) {
    greatest = std::max(greatest, target.limits().*limit);
  }
  return greatest;
}

std::string target_names(GpuVendor vendor) {
  std::vector<std::string> names;
  for (const Target target : Target::all(vendor)) {
    names.emplace_back(target.name());
  }
  return one_of(names);
}

}  // namespace warpsmith
