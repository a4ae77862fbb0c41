// Reads hand-written JSON. Every error names the value and says what it must be.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "warpsmith/support/finding_kind.hpp"
#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith {

class Field {
 public:
  Field(const nlohmann::json& value, std::string path);

  [[noreturn]] void fail(const std::string& problem) const;
  void require(bool holds, std::string_view wanted) const;

  bool has(const std::string& key) const;
  Field operator[](const std::string& key) const;
  std::vector<std::string> keys() const;
  void allow_keys(const std::vector<std::string>& allowed) const;
  /// Throws unless the version is 1 to `newest`. A file that states no "version" has version 1.
  void require_version(std::uint64_t newest) const;

  std::vector<Field> elements() const;
  /// The elements of the list at `key`, or none if there is no such key.
  std::vector<Field> elements_of(const std::string& key) const;

  bool is_text() const;
  std::string text() const;
  std::size_t choice(const std::vector<std::string>& choices) const;
  bool boolean() const;
  double real() const;
  std::uint64_t integer(Type type) const;
  /// The bits of the nearest value of a float type. Throws if the number overflows or underflows to
  /// zero. The strings "inf", "-inf" and "nan" are also accepted.
  std::uint64_t float_bits(Type type) const;
  Type type() const;
  Type element_type() const;  ///< Also takes the floats that no register can have.
  Dim3 dim3() const;
  Swizzle swizzle() const;

 private:
  const nlohmann::json& object() const;

  const nlohmann::json* value_;
  std::string path_;
};

/// "none" or "128B", as `Field::swizzle` reads it.
std::string json_name(Swizzle swizzle);

/// Parses the text and passes its root to `read`. Errors carry this file name and, unless they
/// report an exceeded limit, this `kind`.
void read_json(std::string_view text, const std::string& name, FindingKind kind,
               const std::function<void(const Field&)>& read);

}  // namespace warpsmith
