#pragma once

#include <compare>
#include <cstddef>
#include <string>
#include <string_view>

#include "warpsmith/support/error.hpp"

namespace warpsmith::ptx {

/// A version of the PTX ISA, such as `{8, 7}`.
struct Version {
  int major = 1;
  int minor = 0;

  friend constexpr auto operator<=>(const Version&, const Version&) = default;
};

std::string to_string(Version version);

/// An architecture, such as "sm_90a".
class Target {
 public:
  /// Throws for a name that the spec does not know.
  explicit Target(std::string_view name, Location where = Location::here());

  std::string_view name() const;
  int sm() const;  ///< 90 for both sm_90 and sm_90a.
  Version first_version() const;

  /// Its row among the spec's targets. Not stable from one release to the next.
  std::size_t index() const { return index_; }

 private:
  std::size_t index_;
};

}  // namespace warpsmith::ptx
