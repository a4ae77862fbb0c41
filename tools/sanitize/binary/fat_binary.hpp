// nvcc's container of PTX and machine code for several architectures.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sanitize/binary/architecture.hpp"

namespace warpsmith::sanitize {

struct FatEntry {
  enum class Kind : std::uint8_t { ptx, cubin, other };
  enum class Packing : std::uint8_t { none, lz4, zstd };

  Kind kind;
  Architecture architecture;
  std::string_view source;  ///< The file that it was compiled from, if nvcc recorded that.
  Packing packing;
  std::string_view payload;
  std::uint64_t unpacked_bytes;

  std::string unpacked() const;
};

bool is_fat_binary(std::string_view bytes);

/// Reads the fat binary at the start of `bytes`, and removes it from them.
std::vector<FatEntry> take_fat_binary(std::string_view& bytes);

}  // namespace warpsmith::sanitize
