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

/// Throws unless `text` can stand in quotes: a PTX string has no escapes.
void require_string(std::string_view text, Location where);

/// Hands out names that cannot be confused with each other.
class NameTable {
 public:
  /// It also keeps clear of what `outer` holds, so as not to hide it.
  explicit NameTable(const NameTable* outer = nullptr) : outer_(outer) {}

  bool has_own(std::string_view name) const { return names_.contains(name); }
  bool is_free(std::string_view name) const;

  /// For a name, or the stem of a range, that something else has declared.
  void reserve(std::string_view name, bool is_stem);

  /// `wanted`, or if that is taken, `wanted_1` and so on.
  std::string claim(std::string_view wanted);

  /// A stem to which any number may be added, as `%r<N>` declares `%r0`, `%r1` and so on.
  std::string claim_stem(std::string_view wanted);

 private:
  using Names = std::set<std::string, std::less<>>;

  const NameTable* outer_;
  Names names_;
  Names stems_;
  Names stems_of_names_;
  std::map<std::string, int> last_suffix_;
};

}  // namespace warpsmith::ptx
