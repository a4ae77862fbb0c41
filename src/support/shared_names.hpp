// Names for the parts of shared memory. They cost no instruction, because a module's text holds
// them as comments:
//
//   // shared a_tiles[4]: 65536 bytes at offset 1024
//   // shared 128 bytes at offset 66560
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warpsmith/support/error.hpp"

namespace warpsmith {

/// An array of `count` equal elements, such as a pipeline's stages or its barriers.
struct SharedName {
  std::uint64_t end() const { return std::uint64_t{offset} + bytes; }
  /// Names a byte at or after the start, as in "a_tiles[1] + 256". A single element has no index.
  std::string describe(std::uint64_t at) const;

  std::string name;  ///< Empty for an allocation that has none.
  std::uint32_t offset;
  std::uint32_t bytes;
  std::uint32_t count = 1;
};

class SharedNames {
 public:
  /// Reads the lines that `comments` writes, and ignores any other text.
  static SharedNames from_comments(std::string_view text);
  /// One line for each name, each starting with `indent`.
  std::string comments(std::string_view indent = {}) const;

  /// Adds a builder's allocation. A name that is already in use gets a
  /// suffix. Throws unless the name is identifiers joined by dots, and `count` divides `bytes`.
  void claim(std::string_view name, std::uint32_t offset, std::uint32_t bytes, int count,
             Location where);
  void add(SharedName part) { parts_.push_back(std::move(part)); }
  /// Adds the parts of a variable that starts at `offset`.
  void add(const SharedNames& inner, std::uint32_t offset);

  bool empty() const { return parts_.empty(); }
  /// The largest part that holds the byte, or null.
  const SharedName* part_at(std::uint64_t offset) const;
  /// Names a byte. Where parts overlap, the smallest one is used.
  std::optional<std::string> describe(std::uint64_t offset) const;
  /// The same for an access beyond the `size` bytes that a block has. It is taken as an overrun of
  /// the part that ends the block's memory.
  std::optional<std::string> describe_overrun(std::uint64_t offset, std::uint64_t size) const;

 private:
  std::vector<SharedName> parts_;
};

}  // namespace warpsmith
