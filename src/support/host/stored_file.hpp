// Files that other processes may read at any moment, or years later.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "warpsmith/support/finding_kind.hpp"

namespace warpsmith {

/// 64-bit FNV-1a, as 16 hexadecimal digits. It detects damage, but not forgery.
std::string checksum(std::string_view bytes);

/// "version 1" or "1 to 2", for a message about the versions that a reader takes.
std::string versions_from(std::uint64_t oldest, std::uint64_t newest);

/// A file of named byte strings, with a version and a checksum:
///
///   warpsmith KIND VERSION \n   { NAME SIZE \n BYTES \n }   checksum DIGITS \n
struct SectionFormat {
  using Sections = std::map<std::string, std::string, std::less<>>;

  bool matches(std::string_view bytes) const;
  std::string pack(const Sections& sections) const;
  /// Throws, naming `file`, for another kind of file, another version, or any damage.
  Sections unpack(std::string_view bytes, const std::string& file) const;

  FindingKind kind;      ///< The kind of its errors, and the KIND in the file's first line.
  int version;           ///< The version that is written.
  int oldest = version;  ///< The oldest version that can be read.
};

}  // namespace warpsmith
