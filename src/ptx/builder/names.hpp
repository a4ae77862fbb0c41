#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "warpsmith/support/error.hpp"

namespace warpsmith::ptx {

/// Throws unless `name` is an identifier, so that no name can add text of its own to a module.
void require_identifier(std::string_view name, Location where);

/// Hands out names that cannot be confused with each other.
class NameTable {
 public:
  bool is_free(std::string_view name) const;

  /// `wanted`, or if that is taken, `wanted_1` and so on.
  std::string claim(std::string_view wanted);

  /// A stem to which any number may be added, as `%r<N>` declares `%r0`, `%r1` and so on.
  std::string claim_stem(std::string_view wanted);

 private:
  using Names = std::set<std::string, std::less<>>;

  Names names_;
  Names stems_;
  Names stems_of_names_;
  std::map<std::string, int> last_suffix_;
};

}  // namespace warpsmith::ptx
