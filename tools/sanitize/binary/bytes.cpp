#include "sanitize/binary/bytes.hpp"

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith::sanitize {

void fail_damaged(const std::string& reason) {
  throw Error(FindingKind::syntax, "the program's device code is damaged: " + reason);
}

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                       std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    fail_damaged(fmt::format("{} needs {} bytes at offset {}, but only {} are there", what, size,
                             offset, offset < bytes.size() ? bytes.size() - offset : 0));
  }
  return bytes.substr(offset, size);
}

std::string_view until_nul(std::string_view bytes) {
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace warpsmith::sanitize
