// Text fields in a row, each written as its length, a colon and its bytes. A field can therefore
// hold anything, including other fields.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::sanitize {

class FieldWriter {
 public:
  FieldWriter& text(std::string_view field);
  FieldWriter& number(std::uint64_t value);
  FieldWriter& flag(bool value) { return number(value ? 1 : 0); }
  FieldWriter& list(const std::vector<std::string>& fields);

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Each call takes one field, and throws if it is missing or malformed.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  /// Gives nothing, and takes nothing, if the bytes end before the field does.
  std::optional<std::string_view> next();

  std::string text();
  std::uint64_t number();
  bool flag() { return number() != 0; }
  std::vector<std::string> list();

  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace warpsmith::sanitize
