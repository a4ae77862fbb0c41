#include "sanitize/binary/bytes.hpp"

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith::sanitize {

void require_code_size(std::uint64_t bytes) {
  if (bytes > max_file_bytes) {
    throw Error(FindingKind::binary,
                fmt::format("the program's device code is damaged or too large: it would take {} "
                            "bytes, and the limit is 1 GiB",
                            bytes));
  }
}

void fail_damaged(const std::string& reason) {
  throw Error(FindingKind::binary, "the program's device code is damaged: " + reason);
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
