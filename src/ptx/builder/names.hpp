#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "warpsmith/support/error.hpp"

namespace warpsmith::ptx {

/// Throws unless `name` is an identifier, so that a name cannot inject text into a module.
void require_identifier(std::string_view name, Location where);

/// Throws unless `text` can be put in quotes, given that a PTX string has no escapes.
void require_string(std::string_view text, Location where);

/// Replaces what a PTX string cannot hold. It has no escapes, and ptxas refuses a file with any
/// character outside ASCII.
std::string printable_path(std::string_view path);

/// Hands out unique names.
class NameTable {
 public:
  /// The table also avoids the names in `outer`, so that it does not shadow them.
  explicit NameTable(const NameTable* outer = nullptr) : outer_(outer) {}

  bool has_own(std::string_view name) const { return names_.contains(name); }
  bool is_free(std::string_view name) const;

  /// Marks a name, or the stem of a range, as already declared elsewhere.
  void reserve(std::string_view name, bool is_stem);

  /// Returns `wanted`, or `wanted_1` and so on if that is taken.
  std::string claim(std::string_view wanted);

  /// Returns a stem that is free with any number appended, since `%r<N>` declares `%r0`, `%r1` and
  /// so on.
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
