#include "sanitize/report/fields.hpp"

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

template <class T>
T require_intact(std::optional<T> field) {
  if (!field) {
    throw Unavailable("a message between 'warpsmith sanitize' and the program is damaged");
  }
  return *field;
}

}  // namespace

FieldWriter& FieldWriter::text(std::string_view field) {
  bytes_ += fmt::format("{}:{}", field.size(), field);
  return *this;
}

FieldWriter& FieldWriter::number(std::uint64_t value) {
  return text(std::to_string(value));
}

FieldWriter& FieldWriter::list(const std::vector<std::string>& fields) {
  number(fields.size());
  for (const std::string& field : fields) {
    text(field);
  }
  return *this;
}

std::optional<std::string_view> FieldReader::next() {
  const std::size_t colon = rest_.find(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t length = require_intact(parse_number<std::size_t>(rest_.substr(0, colon)));
  const std::string_view field = rest_.substr(colon + 1, length);
  if (field.size() < length) {
    return std::nullopt;
  }
  rest_.remove_prefix(colon + 1 + length);
  return field;
}

std::string FieldReader::text() {
  return std::string(require_intact(next()));
}

std::uint64_t FieldReader::number() {
  return require_intact(parse_number<std::uint64_t>(require_intact(next())));
}

std::vector<std::string> FieldReader::list() {
  std::vector<std::string> fields;
  for (std::uint64_t left = number(); left > 0; --left) {
    fields.push_back(text());
  }
  return fields;
}

}  // namespace warpsmith::sanitize
